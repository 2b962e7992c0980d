import numpy as np
import pytest

from solegate.sole.fusion import Scale, fuse, paper_sum, paper_vote
from solegate.sole.template import MATCHERS

SCALES = dict.fromkeys(MATCHERS, Scale(impostor_mean=0, impostor_spread=1, genuine_mean=10, equal_error_score=4))


def scores(**given):
    return {name: np.array([given.get(name, np.nan)], np.float32) for name in MATCHERS}


def test_an_abstention_adds_nothing_and_takes_nothing():
    assert fuse(scores(), SCALES) == 0
    assert fuse(scores(creases=0), SCALES) == pytest.approx(np.log10(2))
    assert fuse(scores(creases=20), SCALES) <= fuse(scores(creases=20, minutiae=-5), SCALES)


def test_a_matcher_without_a_scale_is_not_heard():
    assert fuse(scores(minutiae=99), {"creases": SCALES["creases"]}) == 0


def test_a_perfect_outline_counts_for_little():
    outline = dict.fromkeys(("silhouette", "shape", "toelength", "soleprint", "eigenfeet"), 99)
    assert fuse(scores(**outline), SCALES) == pytest.approx(2)


def test_the_papers_fusions_use_its_three_matchers():
    trial = scores(eigenfeet=5, minutiae=30, shape=-1, creases=99)
    assert paper_sum(trial, SCALES) == 50 + 100 + 0
    assert paper_vote(trial, SCALES) == 2
    assert paper_vote(scores(shape=5), SCALES) == 1
