from dataclasses import replace

import numpy as np

from solegate.sole.pictures import match_picture, matcher_pictures
from tests.support.soles import sole


def test_each_matcher_has_a_picture():
    pictures = matcher_pictures(sole(1))
    assert len(pictures) == 6
    assert all(picture.dtype == np.uint8 and picture.std() > 10 for picture in pictures.values())


def test_a_match_is_more_orange_than_a_mismatch():
    same, other = (match_picture(sole(1), enrolled).astype(int) for enrolled in (sole(1, 1), sole(2)))
    assert (same[..., 0] - same[..., 2]).sum() > 2 * (other[..., 0] - other[..., 2]).sum()


def test_a_sole_with_no_creases_to_read_is_still_drawn():
    blank = replace(sole(1), pixels=np.uint8(130) * sole(1).mask)
    assert match_picture(blank, sole(2)).max() >= 130
