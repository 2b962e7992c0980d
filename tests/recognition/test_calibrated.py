"""A gallery of invented people, under a real model."""

import math
from functools import cache

import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.recognition import cross_check as checking
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.correction import Correction
from solegate.recognition.cross_check import cross_check
from solegate.recognition.lookalikes import NOTABLE_MARGIN
from solegate.recognition.looks import look_at_stride
from solegate.recognition.recognisers import StrideRecogniser
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.walkers import loaded, relative, trained_part

ANNA, ENDED = Walker(500), ((0, 10),)
NOW_S = 100


@cache
def recogniser():
    return StrideRecogniser(loaded(trained_part()))


def template(walker, seed):
    """Each has a seed of its own, or all would put their feet down alike."""
    door = Doorway(seed)
    return recogniser().template_of([door.stride(walker) for _ in range(5)], [])


@cache
def ordinary():
    return {f"guest {seed}": template(Walker(seed), seed) for seed in range(600, 640)}


def gallery_of(templates):
    gallery = CalibratedGallery(recogniser())
    for key, each in templates.items():
        gallery.enrol(key, each)
    gallery.calibrate()
    return gallery


def catch_up(gallery, most=8):
    while check := gallery.next_check(most):
        list(gallery.take_in(check, cross_check(recogniser(), check.samples, check.gallery)))


def rarities(gallery, walkers):
    """(walkers, guests), as the model has them and as the door has them."""
    model, door = recogniser().model, Doorway(2)
    probes = [model.describe(door.stride(walker)) for walker in walkers]
    raw = [model.compare([probe], gallery.templates).rarity for probe in probes]
    return np.array(raw), np.array([look_at_stride(model, probe, gallery, NOW_S).evidence.rarity for probe in probes])


def cost(gallery, key, rarity=3.5):
    """The rarity that a guest loses to their lookalike."""
    match = np.full(len(gallery.keys), rarity, np.float32)
    return (gallery.corrections[1].apply(match) - gallery.correct(match, NOW_S))[gallery.keys.index(key)]


def clan(seeds):
    """People of a kind that the cohort lacked."""
    return [relative(Walker(77), 0.72, seed) for seed in seeds]


def test_strangers_stay_out_when_the_guests_are_of_a_kind_that_the_model_never_saw():
    gallery = gallery_of(ordinary())
    for key in list(gallery.keys):
        gallery.remove(key)
    for number, walker in enumerate(clan(range(700, 760))):
        gallery.enrol(str(number), template(walker, number))
    catch_up(gallery)
    raw, corrected = rarities(gallery, clan(range(800, 950)))
    needed = Risks().needed_among(60)
    assert np.mean(raw.max(axis=1) >= needed) > 0.05
    assert np.mean(corrected.max(axis=1) >= needed) <= 0.02

    for number in range(60):
        gallery.remove(str(number))
    strict = gallery.corrections[1].needed(needed)
    for key, each in ordinary().items():
        gallery.enrol(key, each)
    catch_up(gallery)
    assert gallery.corrections[1].needed(needed) < strict - 0.3


def test_a_new_guest_with_a_lookalike_is_reported_once_and_both_must_reach_more():
    gallery, told = gallery_of(ordinary() | {"Anna": template(ANNA, 1)}), []
    gallery.found_lookalike.subscribe(lambda *pair: told.append(pair))
    assert cost(gallery, "Anna") < 0.5
    gallery.enrol("Twin", template(relative(ANNA, 0.3), 3))
    catch_up(gallery)
    for _ in range(20):
        gallery.enrol("Twin", template(relative(ANNA, 0.3), 3))  # as when a template grows
    catch_up(gallery)
    assert told == [("Twin", "Anna")]
    assert min(cost(gallery, "Anna"), cost(gallery, "Twin")) >= NOTABLE_MARGIN
    assert cost(gallery, "Anna", rarity=11) == 0  # no twin comes near that
    assert set(gallery.lookalikes(NOW_S)) >= {("Anna", "Twin"), ("Twin", "Anna")}
    gallery.remove("Twin")
    assert cost(gallery, "Anna") < 0.5


def test_a_lookalike_who_walks_in_before_the_worker_has_tried_them_is_held_to_the_stricter_threshold():
    gallery = gallery_of(ordinary() | {"Anna": template(ANNA, 1)})
    gallery.enrol("Twin", template(relative(ANNA, 0.3), 3))
    match = np.float32([0] * 41 + [3.5])
    assert gallery.correct(match, NOW_S)[-1] <= gallery.corrections[1].apply(match)[-1] - NOTABLE_MARGIN


def test_one_person_with_two_records_is_no_impostor_and_an_ended_record_costs_nothing():
    alone = gallery_of(ordinary())
    twice = gallery_of(ordinary() | {f"again {n}": template(Walker(n), n + 100) for n in range(600, 610)})
    assert twice.corrections[1].needed(4) < alone.corrections[1].needed(4) + 0.7
    costly = [n for n in range(600, 610) if cost(twice, f"again {n}") >= NOTABLE_MARGIN]
    for number in range(600, 610):
        twice.set_windows(f"guest {number}", ENDED)
    assert len(costly) == 10 and sum(cost(twice, f"again {n}") < NOTABLE_MARGIN for n in costly) >= 8


def test_findings_of_a_guest_who_has_gone_meanwhile_are_dropped():
    gallery = gallery_of(ordinary() | {"Anna": template(ANNA, 1)})
    gallery.enrol("Twin", template(relative(ANNA, 0.3), 3))
    check = gallery.next_check(8)
    gallery.remove("Twin")
    gallery.enrol("Twin", template(Walker(501), 4))
    list(gallery.take_in(check, cross_check(recogniser(), check.samples, check.gallery)))
    assert gallery.untried == 1 and ("Anna", "Twin") not in set(gallery.lookalikes(NOW_S))


def test_every_pair_is_counted_once_whatever_the_size_of_a_block(monkeypatch):
    whole = gallery_of(ordinary())
    monkeypatch.setattr(checking, "IN_BLOCK", (3, 3))
    in_blocks = gallery_of(ordinary())
    assert in_blocks.corrections[1].rarities == pytest.approx(whole.corrections[1].rarities, abs=0.05)
    assert in_blocks.measured_rarity == pytest.approx(math.log10(math.comb(40, 2) / 3), abs=0.01)


@pytest.mark.parametrize("guests", [0, 1])
def test_a_gallery_with_no_pair_measures_nothing(guests):
    gallery = gallery_of(dict(list(ordinary().items())[:guests]))
    assert (gallery.corrections[1], gallery.measured_rarity, gallery.untried) == (Correction(), 0, 0)
