from contextlib import suppress

import cv2
import numpy as np
import pytest

from solegate.errors import PoorCapture
from solegate.sole.matchers import creases, minutiae
from solegate.sole.scan import Scan
from solegate.sole.soles import ball_area, find_soles, with_ball
from solegate_tools.simulator.sole import scan_of_other
from tests.support.soles import model, scan, sole, soles

MM = 150 / 25.4


def reason(pixels, dpi=150):
    with pytest.raises(PoorCapture) as refused:
        find_soles(Scan(pixels, dpi))
    return refused.value.reason


def assert_same_foot(found, expected):
    assert found.side == expected.side
    assert found.length_mm == pytest.approx(expected.length_mm, abs=3)
    assert creases.compare(creases.describe(found), creases.describe(expected)) > 0.3


def turned(pixels, degrees):
    wide = np.pad(pixels, ((0, 0), (240, 240)), "edge")
    turn = cv2.getRotationMatrix2D((wide.shape[1] / 2, wide.shape[0] / 2), degrees, 1)
    return cv2.warpAffine(wide, turn, wide.shape[::-1], borderValue=20)


def with_strip(pixels, share):
    lit = pixels.copy()
    lit[: round(share * len(lit)), -round(8 * MM) :] = 200
    return lit


def cropped(pixels):
    x, y, width, height = cv2.boundingRect(np.uint8(cv2.medianBlur(pixels, 15) > 60))
    return pixels[y : y + height, x : x + width]


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: turned(pixels, 37),
        lambda pixels: turned(pixels, 250),
        lambda pixels: np.rot90(pixels),
        lambda pixels: pixels[::-1, ::-1],
        lambda pixels: pixels // 3,
        lambda pixels: np.where(cv2.blur(pixels, (3, 3)) < 45, np.uint8(240), pixels),
        lambda pixels: with_strip(pixels, 1),
        lambda pixels: with_strip(pixels, 0.6),
        cropped,
    ],
    ids=["37", "250", "sideways", "upside down", "dim", "white lid", "strip", "part strip", "cropped"],
)
def test_a_foot_is_the_same_however_it_was_scanned(change):
    (found,) = find_soles(Scan(change(scan(1).pixels), 150))
    assert_same_foot(found, sole(1))


def test_a_fine_scan_gives_the_same_sole_with_ridges():
    (fine,) = soles(1, dpi=600)
    assert_same_foot(fine, sole(1))
    assert fine.ridges
    assert not sole(1).ridges


def test_left_is_told_from_right():
    assert sole(1).side == "right"
    assert soles(1, feet="left")[0].side == "left"
    assert find_soles(Scan(scan(1).pixels[:, ::-1], 150))[0].side == "left"


def test_feet_that_touch_are_parted():
    right = cropped(scan(1).pixels)
    bed = np.full((len(right) + 200, 2 * right.shape[1] + 200), 20, np.uint8)
    for foot, left_px in ((right, 108), (right[:, ::-1], 92 + right.shape[1])):
        place = bed[100:-100, left_px : left_px + right.shape[1]]
        np.maximum(place, foot, out=place)
    assert len(cv2.findContours(np.uint8(cv2.medianBlur(bed, 15) > 60), cv2.RETR_EXTERNAL, 1)[0]) == 1
    found = {each.side: each for each in find_soles(Scan(bed, 150))}
    assert found.keys() == {"left", "right"}
    assert_same_foot(found["right"], sole(1))


@pytest.mark.parametrize("what", ["empty_bed", "hand", "shoe", "sock", "half_foot"])
@pytest.mark.parametrize("seed", [0, 1])
def test_what_is_not_a_sole_is_refused_by_name(what, seed):
    assert reason(scan_of_other(what, np.random.default_rng(seed)).pixels) == what


def test_a_wrong_resolution_and_two_right_feet_are_refused():
    assert reason(scan(1).pixels, dpi=400) == "not_a_foot"
    assert reason(scan(1).pixels, dpi=80) == "not_a_foot"
    assert reason(np.hstack([scan(1).pixels, scan(2).pixels])) == "two_people"


def test_a_burnt_out_scan_is_refused():
    assert reason(cv2.multiply(scan(1).pixels, 2.5)) == "overexposed"


def test_a_bare_foot_beside_a_sock_is_enough():
    sock = scan_of_other("sock", np.random.default_rng(0)).pixels
    (found,) = find_soles(Scan(np.hstack([sock, scan(1).pixels]), 150))
    assert_same_foot(found, sole(1))


@pytest.mark.parametrize("seed", range(12))
def test_a_picture_of_nothing_is_refused_or_matches_nobody(seed):
    rng = np.random.default_rng(seed)
    size = [(1, 1), (900, 45), (850, 1170)][min(seed, 2)]
    clouds = cv2.resize(rng.integers(0, 256, rng.integers(1, 3 + seed**2, 2), np.uint8), size)
    with suppress(PoorCapture):
        found = find_soles(Scan(clouds if seed % 2 else np.uint8(200) * (clouds > 140), 100))
        assert model().search(model().describe(found), [model().template(soles(1, feet="both"))]).rarity < 2


def test_the_ball_can_be_scanned_afterwards():
    fine = scan(1, feet="both", dpi=300)
    quick = find_soles(Scan(cv2.resize(fine.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 150))
    area = ball_area(quick)
    assert area.height_mm < 70
    left, top, width, height = (round(mm * fine.px_per_mm) for mm in vars(area).values())
    finished = with_ball(quick, Scan(fine.pixels[top : top + height, left : left + width], 300), area)
    whole = {each.side: each.ridges for each in soles(1, 1, feet="both", dpi=300)}
    for each in finished:
        scores = {side: minutiae.compare(each.ridges, ridges) for side, ridges in whole.items()}
        assert scores[each.side] > min(scores.values()) + 50


def test_the_sink_sees_the_stages_before_a_refusal():
    titles = []
    with pytest.raises(PoorCapture):
        find_soles(scan_of_other("shoe", np.random.default_rng(0)), lambda title, _: titles.append(title))
    assert titles[:3] == ["Scan", "Contrast with the bed", "Mask"]
