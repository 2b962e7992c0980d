from dataclasses import replace

import cv2
import numpy as np
import pytest

from solegate.sole.matchers import creases, shape, silhouette, soleprint, toelength
from solegate.sole.scan import Scan
from solegate.sole.sole import PX_PER_MM, Sole
from solegate.sole.soles import find_soles
from solegate.sole.toes import find_toes
from solegate_tools.simulator.sole import scan_of
from tests.support.soles import scan, sole


def drawn(toe_tops_mm):
    """A slab of 90 x 240 mm with round toes 14 mm wide, from the big one leftwards."""
    mask = np.zeros((240 * PX_PER_MM, 90 * PX_PER_MM), np.uint8)
    mask[50 * PX_PER_MM :] = 1
    for number, top_mm in enumerate(toe_tops_mm):
        x = (81 - 18 * number) * PX_PER_MM
        cv2.line(mask, (x, (top_mm + 7) * PX_PER_MM), (x, 60 * PX_PER_MM), 1, 14 * PX_PER_MM)
    return Sole("right", 130 * mask, mask > 0, np.eye(3))


def crease_score(a, b):
    return creases.compare(creases.describe(a), creases.describe(b))


@pytest.mark.parametrize("matcher", [silhouette, shape, toelength, soleprint, creases])
def test_each_matcher_alone_picks_the_right_person(matcher):
    enrolled = [matcher.describe(sole(person)) for person in (1, 2, 3)]
    probes = [matcher.describe(sole(person, 1)) for person in (1, 2, 3)]
    assert [np.argmax([matcher.compare(probe, each) for each in enrolled]) for probe in probes] == [0, 1, 2]


@pytest.mark.parametrize(("first", "second", "kind"), [(0, 6, "egyptian"), (6, 0, "greek"), (0, 1, "square")])
def test_toe_tips_and_the_foot_type(first, second, kind):
    tops_mm = [first, second, 10, 17, 26]
    toes = find_toes(drawn(tops_mm))
    assert toes.tips[:, 1] / PX_PER_MM == pytest.approx(tops_mm, abs=1.5)
    assert toelength.foot_type(toes) == kind


def test_toe_length_abstains_without_five_toes():
    assert toelength.describe(drawn([0, 3, 9])) == b""


def test_shape_measures_in_millimetres():
    assert np.diff(shape.edges_mm(drawn([0, 3, 9, 15, 20])))[2:] == pytest.approx(90, abs=0.1)


def test_creases_survive_a_film_of_water_and_stretched_skin():
    pixels = scan(1, 1).pixels
    y, x = np.indices(pixels.shape, np.float32)
    stretched = cv2.remap(pixels, x + 9 * np.sin(y / 150), y + 9 * np.sin(x / 150), cv2.INTER_CUBIC)
    wet = np.where(np.sin(x / 40) * np.sin(y / 40) > 0, 0.85 * cv2.GaussianBlur(stretched, (0, 0), 2.4), stretched)
    (probe,) = find_soles(Scan(wet.astype(np.uint8), 150))
    assert crease_score(probe, sole(1)) > 0.25 > creases.STRANGER > crease_score(probe, sole(2))


def test_dirt_on_the_glass_does_not_match_two_people():
    scans = [scan_of(person, np.random.default_rng(0), turn_deg=0, feet="right").pixels for person in (1, 2)]
    limescale = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 60, scans[0].shape), (0, 0), 2.5)
    a, b = (find_soles(Scan((pixels + limescale).clip(0, 255).astype(np.uint8), 150))[0] for pixels in scans)
    assert crease_score(a, replace(b, to_bed_mm=b.to_bed_mm + np.array([[0, 0, 99], [0, 0, 0], [0, 0, 0]]))) > 0.25
    assert crease_score(a, b) < 0.13


def test_a_foot_that_did_not_move_is_not_taken_for_dirt():
    assert crease_score(sole(1), sole(1)) == pytest.approx(1, abs=0.02)


def test_blank_skin_is_no_evidence():
    def blanked(each, rows):
        pixels = each.pixels.copy()
        pixels[rows] = 130 * each.mask[rows]
        return replace(each, pixels=pixels)

    assert crease_score(*(blanked(sole(person), np.s_[-150:]) for person in (1, 2))) < 0.13
    assert creases.describe(blanked(sole(1), np.s_[200:])) == b""
