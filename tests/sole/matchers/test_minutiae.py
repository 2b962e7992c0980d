import cv2
import numpy as np
import pytest

from solegate.sole.matchers.minutiae import compare, read_ball
from solegate.sole.ridges.minutiae import Minutiae
from solegate_tools.simulator.sole import ball_of


def read(pixels, dpi=300):
    return read_ball(pixels, dpi, np.ones(pixels.shape, bool))


@pytest.fixture(scope="module")
def enrolled():
    return read(ball_of(1, np.random.default_rng(0)))


def test_there_is_no_cap_on_a_ball_s_minutiae(enrolled):
    assert len(Minutiae.from_bytes(enrolled)) > 200


@pytest.mark.parametrize(("dpi", "turn_deg"), [(300, 12), (600, -5)])
def test_the_same_ball_stands_far_above_a_stranger_s(enrolled, dpi, turn_deg):
    rng = np.random.default_rng(1)
    own, other = (compare(read(ball_of(seed, rng, dpi, turn_deg=turn_deg), dpi), enrolled) for seed in (1, 2))
    assert own > 200
    assert other < 20


def test_a_sixth_of_a_ball_in_negative_is_enough(enrolled):
    pixels = ball_of(1, np.random.default_rng(2))
    mask = np.zeros(pixels.shape, bool)
    mask[200:460, 200:460] = True
    assert compare(read_ball(255 - pixels, 300, mask), enrolled) > 50


@pytest.mark.parametrize("blur_px", [0.3, 1.5, 3])
def test_abstains_on_grain_with_no_ridges(blur_px):
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 40, (650, 650)), (0, 0), blur_px)
    assert read(grain.clip(0, 255).astype(np.uint8)) == b""
