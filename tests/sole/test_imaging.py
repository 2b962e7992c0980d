import numpy as np
import pytest

from solegate.sole.imaging import SMALL_RADIUS_PX, blur, depth, opened


@pytest.mark.parametrize("radius_px", [1, 2, 4.5, 6, SMALL_RADIUS_PX])
def test_a_small_disc_opens_a_mask_exactly_as_distances_do(radius_px):
    mask = blur(np.random.default_rng(0).random((120, 90), np.float32), 5) > 0.5
    by_distances = depth(depth(mask) <= radius_px) <= radius_px
    assert by_distances.any() and (by_distances != mask).any()
    assert (opened(mask, radius_px) == by_distances).all()
