"""Several people at one door, closer together than a stride is long."""

import random
from dataclasses import dataclass

import pytest

from solegate.access.reasons import Reason
from solegate.roster.passes import Pass
from tests.support.gate import EXPIRED, Door

ENROLLED = [f"feet-{number}" for number in range(400)]
BANDS = [f"band-{number}" for number in range(8)]
STRIDE_S = 1.1


def kinds(outcome):
    return [outcome.decision.reason] if outcome.decision and not outcome.notices else [n.type for n in outcome.notices]


def first_week(**how):
    return Door([], unenrolled=BANDS, recognises=frozenset(), keeps_strides=True, **how)


def test_people_beyond_an_openings_places_are_tailgating():
    door = first_week()
    door.open(0, people=2)
    assert [kinds(door.walk(None, at_s)) for at_s in (1, 2, 2.9, 3)] == [
        ["passage"],
        ["passage"],
        ["tailgate"],
        ["no_model"],
    ]


def test_tapping_twice_makes_no_second_place_but_another_guest_or_another_open_does():
    door = first_week()
    door.tap("band-0", 0), door.tap("band-0", 0.1), door.tap("band-1", 0.2), door.open(0.3), door.open(0.4)
    assert [kinds(door.walk(None, 1)) for _ in range(5)] == [["passage"]] * 4 + [["tailgate"]]


def test_unused_places_lapse_with_the_opening():
    door = first_week()
    door.open(0, people=3), door.tap("band-0", 6)
    assert [(n.type, n.guest) for _ in range(2) for n in door.walk(None, 7).notices] == [
        ("passage", "band-0"),
        ("tailgate", "band-0"),
    ]


def test_an_opening_is_not_for_someone_who_was_already_on_the_mat():
    door = first_week()
    door.tap("band-0", 0.5)
    assert [kinds(door.walk(None, began_s, began_s + 1, stride=who)) for who, began_s in (("x", 0), ("0", 1.2))] == [
        ["no_model"],
        ["passage"],
    ]
    assert (door.kept(10), door.kept(11), door.kept(12)) == ([], [("band-0", "0")], [])


def test_a_crossing_that_begins_while_the_door_is_open_is_a_passage_however_late_it_ends():
    door = first_week()
    door.tap("band-0", 0)
    assert [kinds(door.walk(None, began_s, began_s + 1.3)) for began_s in (1.8, 2.8)] == [["passage"], ["tailgate"]]


def test_a_companion_who_steps_on_before_the_guest_is_off_has_a_place():
    door = Door(["ann"], {"ann": (Pass(companions=1),)})
    assert door.walk(door.look(9), 0, 1.1).unlock == "longer"
    assert kinds(door.walk(door.look(0), 1, 2.1)) == ["passage"]


def test_a_trolley_uses_a_place_and_gets_no_verdict():
    door = first_week()
    door.open(0)
    outcomes = [door.walk(None, 1, flaw=Reason.WHEELS) for _ in range(2)]
    assert [(each.decision, kinds(each)) for each in outcomes] == [
        (None, ["crossing", "passage"]),
        (None, ["crossing", "tailgate"]),
    ]


def test_a_door_that_could_not_open_has_no_place_and_keeps_no_stride():
    door = first_week()
    door.tap("band-0", 0)
    door.gate.forget_openings()
    assert (kinds(door.walk(None, 1, stride="x")), door.kept(99)) == (["no_model"], [])


@dataclass
class Person:
    key: str
    shows_s: float | None  # when they tap or are claimed, if they do
    began_s: float


def queue(rng, keys, shows):
    """Each taps up to 2 s before they step on, and so often while others are on the mat, or still ahead of them."""
    people, began_s = [], 5
    for key in keys:
        began_s += rng.choice([rng.uniform(0.7, 1), rng.uniform(1, 4)])
        people.append(Person(key, began_s - rng.uniform(0.05, 2) if shows(key) else None, began_s))
    return people


def in_order(people):
    """As the unit hears of them: a crossing only once it has ended."""
    shown = [(person.shows_s, "shows", person) for person in people if person.shows_s]
    return sorted([*shown, *((person.began_s + STRIDE_S, "crossed", person) for person in people)], key=lambda e: e[0])


def test_in_the_first_week_a_stride_is_kept_only_in_its_walkers_name():
    kept = 0
    for seed in range(1500):
        rng, door = random.Random(seed), first_week(passes={BANDS[0]: EXPIRED, BANDS[1]: (Pass(companions=1),)})
        people = queue(rng, rng.sample([*BANDS, "stranger", "child"], rng.randint(1, 5)), lambda key: key in BANDS)
        strides = []
        for at_s, what, person in in_order(people):
            strides += door.kept(at_s)
            if what == "crossed":
                strides += door.walk(None, person.began_s, at_s, stride=person.key).keep
            elif (outcome := door.tap(person.key, at_s)).unlock:
                assert outcome.decision.guest == person.key != BANDS[0]
        strides += door.kept(999)
        assert all(guest == stride for guest, stride in strides), seed
        kept += len(strides)
    assert kept > 500


@pytest.mark.parametrize("all_show", [True, False], ids=["everyone shows", "some only walk"])
def test_a_queue_never_opens_the_door_or_keeps_a_stride_in_the_wrong_name(all_show):
    """Feet reach enough for a claim, and too little without one. So every accept rests on the right claim."""
    cast, admitted, came = [*ENROLLED[:6], *([] if all_show else [*BANDS[:2], "stranger"])], 0, 0
    for seed in range(600):
        rng, door = random.Random(seed), Door(ENROLLED, unenrolled=BANDS, keeps_strides=True)
        keys = rng.sample(cast, rng.randint(2, 5))
        people = queue(rng, keys, lambda key, rng=rng: key != "stranger" and (all_show or rng.random() < 0.7))
        for at_s, what, person in in_order(people):
            if what == "shows":
                if person.key in BANDS or rng.random() < 0.5:
                    door.tap(person.key, at_s)
                else:
                    door.claim(person.key, at_s)
                continue
            look = door.look(*(4.2 * (key == person.key) for key in ENROLLED[:6]))
            outcome = door.walk(look, person.began_s, at_s, stride=person.key)
            assert all(guest == stride for guest, stride in outcome.keep), seed
            if outcome.unlock:
                assert outcome.decision.guest == person.key and person.shows_s, seed
            if outcome.decision and outcome.decision.guest:
                (named,) = (other for other in people if other.key == outcome.decision.guest)
                assert named.shows_s <= person.began_s, seed
            came, admitted = came + 1, admitted + bool(outcome.unlock)
        assert all(guest == stride for guest, stride in door.kept(999)), seed
    assert admitted == came if all_show else admitted > came / 4
