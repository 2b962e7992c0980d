"""The gate is real. The scores are invented, so that the right answers are known."""

from pathlib import Path

import numpy as np
import pytest

from solegate.evidence import Evidence
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample
from solegate_tools.dataset.manifest import Row
from solegate_tools.evaluation.door import DoorTrials
from solegate_tools.evaluation.protocol import Fold
from solegate_tools.evaluation.scoring import Scores

GUESTS = {f"p{number}": number for number in range(10)}


class AddingGallery:
    """A capture holds its own rarities, and two strides together reach their sum."""

    def score(self, *captures):
        rarity = np.sum([capture.strides for capture in captures], axis=0, dtype=np.float32)
        return Scores(list(GUESTS), Evidence(rarity, rarity))


def door_of(rarities, scanner=False):
    """`rarities` is (walkers, probes, guests). NaN is a failed capture."""
    probes = [
        Sample(Row(name, Path()), "", None if np.isnan(row).any() else Capture(tuple(row)))
        for name, rows in zip(GUESTS, rarities, strict=True)
        for row in rows
    ]
    gallery = AddingGallery()
    scores = [gallery.score(probe.capture) if probe.capture else Scores() for probe in probes]
    return DoorTrials([Fold(gallery, GUESTS, probes, scores)], scanner)


def own_rarities(*by_probe):
    return np.eye(10)[:, None] * np.array(by_probe)[:, None]


def values(estimates):
    return pytest.approx([estimate.value for estimate in estimates])


def test_a_stride_that_is_enough_among_50_needs_a_second_among_400():
    door = door_of(own_rarities(4, 4))
    assert values(door.among(50).guests) == [1, 1]
    assert values(door.among(400).guests) == [0, 1]
    assert values(door.among(400).intruders) == [0, 0]


def test_a_scan_has_no_second_try():
    door = door_of(own_rarities(4, 1), scanner=True)
    assert values(door.with_claim().guests) == [0.5, 0.5]
    assert values(door.among(400).guests) == [0, 0]


def test_a_failed_capture_costs_a_stride():
    assert values(door_of(own_rarities(9, np.nan)).with_claim().guests) == [0.5, 1]


def test_one_look_alike_lets_in_more_strangers_as_the_gallery_grows():
    rarities = own_rarities(*[12] * 10)
    rarities[0, :, 1] = 7
    door = door_of(rarities, scanner=True)
    assert door.with_claim().intruders[0].value == pytest.approx(1 / 90)
    assert door.among(9).intruders[0].value == pytest.approx(0.1)
    assert door.among(50).intruders[0].value > 0.25
    assert door.among(50).guests[0].value == 1


def test_a_guest_let_in_as_another_is_not_admitted():
    rarities = own_rarities(5, 5)
    rarities[0, :, 1] = 9
    admitted = door_of(rarities).among(10)
    assert values([*admitted.guests, admitted.misnamed]) == [0.9, 0.9, 0.1]


def test_few_comparisons_cannot_vouch_for_a_large_gallery():
    door = door_of(own_rarities(*[9] * 10))
    assert door.among(9).intruders[0].high < 0.05
    assert door.among(5000).intruders[0].high > 0.99


@pytest.mark.parametrize(("likeness", "let_in"), [(3, 0), (3.3, 1 / 90)])
def test_a_guests_stride_carries_a_follower_only_if_they_would_pass_on_a_claim(likeness, let_in):
    rarities = own_rarities(9, 9)
    rarities[0, :, 1] = likeness
    assert values(door_of(rarities).behind_a_guest(50)) == [let_in, let_in]


def test_a_lane_admits_on_its_first_pair_or_on_both():
    assert values(door_of(own_rarities(4, 4)).among(2000, lane=True).guests) == [0, 1]
    assert values(door_of(own_rarities(7, 1)).among(2000, lane=True).guests) == [0.5, 1]
    assert values(door_of(own_rarities(5.4, np.nan)).among(2000, lane=True).guests) == [0, 1]
    assert values(door_of(own_rarities(2.9, 2.9)).among(2000, lane=True).guests) == [0, 0]


def test_a_lane_counts_the_strangers_whom_both_strides_let_in():
    rarities = own_rarities(9, 9)
    rarities[0, :, 1] = 3.5
    assert values(door_of(rarities).among(9, lane=True).intruders) == [0, 0.1]
