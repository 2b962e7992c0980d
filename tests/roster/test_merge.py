import json
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solegate.roster.guest import Guest, to_facts
from solegate.roster.merge import merge, without_biometrics
from solegate.roster.passes import Pass
from solegate.roster.record import SITE, Fact, Record
from solegate.roster.stricter import conflicts
from tests.roster.test_passes import DOORS, passes
from tests.support.records import change, holding, new_record

GIVEN, WITHDRAWN = {"given": True}, {"given": False}


def band(number, blocked=False):
    return {"wristband": {"id": number, "blocked": blocked}}


def a_pass(until_s):
    return to_facts({"passes": (Pass(until_s=until_s),)})


def strides(name):
    return {"id": name, "captures": 5, "time": 0}


ANN = new_record("Ann", "a", recognition=GIVEN, mat=strides("first"), **band("AAAA"), **a_pass(1))


def test_a_pass_set_elsewhere_does_not_undo_a_withdrawal():
    withdrawn = change(ANN, "a", {"recognition": WITHDRAWN, "mat": None})
    busy = change(change(ANN, "b", a_pass(2)), "b", {"mat": strides("more"), "recognition": GIVEN})
    guest = Guest(merge(busy, withdrawn))
    assert (guest.enrolments, guest.consents_to("recognition"), guest.last_pass_ends_s) == ({}, False, 2)


def test_biometrics_that_lapsed_at_an_absent_door_survive_if_the_pass_was_extended():
    assert merge(without_biometrics(ANN), ANN)["mat"] is None
    assert merge(without_biometrics(ANN), change(ANN, "b", a_pass(9)))["mat"] == strides("first")


def test_a_fact_from_a_later_release_is_carried():
    later = Record.from_bytes(ANN.key, change(ANN, "b", {"locker": 7}).to_bytes())
    assert merge(change(ANN, "a", a_pass(1)), later)["locker"] == 7


def test_a_drill_at_an_absent_door_does_not_end_a_lockdown_but_someone_who_has_seen_both_does():
    drill = change(change(Record(SITE, {}), "far", {"lockdown": True}), "far", {"lockdown": False})
    real = change(Record(SITE, {}), "near", {"lockdown": True})
    both = merge(drill, real)
    assert (both["lockdown"], conflicts(both)) == (True, ["lockdown"])
    ended = merge(merge(change(both, "near", {"lockdown": False}), real), drill)
    assert (ended["lockdown"], conflicts(ended)) == (False, [])


@pytest.mark.parametrize(
    ("one", "other", "holds"),
    [
        (band("AAAA", blocked=True), band("BBBB"), band("BBBB", blocked=True)),
        (band("AAAA", blocked=True), {"wristband": None}, band("AAAA", blocked=True)),
        (band("BBBB"), {"wristband": None}, {"wristband": None}),
    ],
)
def test_of_two_wristbands_given_apart_the_stricter_holds(one, other, holds):
    for first, second in permutations((one, other)):
        merged = merge(change(ANN, "a", first), change(change(ANN, "b", a_pass(2)), "b", second))
        assert ({"wristband": merged["wristband"]}, conflicts(merged)) == (holds, ["wristband"])


def test_the_same_change_made_apart_is_no_conflict():
    copies = [change(ANN, unit, band("AAAA", True) | {"training": GIVEN | {"operator": unit}}) for unit in "ab"]
    assert conflicts(merge(*copies)) == []


@given(st.lists(passes, min_size=1, max_size=3), st.lists(passes, min_size=1, max_size=3))
def test_passes_given_apart_allow_exactly_what_both_do_and_biometrics_wait_for_the_later_end(ours, theirs):
    copies = [change(ANN, unit, to_facts({"passes": held})) for unit, held in (("a", ours), ("b", theirs))]
    guest = Guest(merge(*copies))
    for door, now_s in ((door, now_s) for door in DOORS for now_s in range(-1, 11)):
        assert bool(holding(guest.passes, door, now_s)) == all(holding(held, door, now_s) for held in (ours, theirs))
    assert (guest.last_pass_ends_s or float("inf")) >= max(each.end_s for each in (*ours, *theirs))


def release_one_change(record, unit, values):
    counter = 1 + max((fact.counter for fact in record.facts.values()), default=0)
    return Record(record.key, {**record.facts, **{name: Fact(counter, unit, value) for name, value in values.items()}})


def release_one_merge(ours, theirs):
    def rank(copy, name):
        counter, unit, value = copy.fact(name)
        known_pass = copy.fact("pass")[:2] if name == "mat" else ()
        return counter, unit, known_pass, value is None, json.dumps(value, sort_keys=True)

    if ours.erased or theirs.erased:
        return Record(ours.key, {})
    names = ours.facts.keys() | theirs.facts.keys()
    merged = Record(ours.key, {name: max(ours, theirs, key=lambda copy: rank(copy, name)).fact(name) for name in names})
    return merged if Guest(merged).consents_to("recognition") else without_biometrics(merged)


def test_a_change_by_release_one_replaces_what_it_had_seen_and_no_more():
    blocked = change(ANN, "new", band("AAAA", blocked=True))
    assert not merge(blocked, release_one_change(blocked, "old", band("BBBB")))["wristband"]["blocked"]
    unaware = release_one_change(release_one_change(ANN, "old", band("BBBB")), "old", band("CCCC"))
    assert merge(blocked, unaware)["wristband"]["blocked"]
    assert merge(change(ANN, "new", band("BBBB")), release_one_change(ANN, "old", band("AAAA", True)))["wristband"][
        "blocked"
    ]


CHANGES = {
    "block": lambda n: band("AAAA", blocked=True),
    "assign": lambda n: band(f"B{n}"),
    "pass": a_pass,
    "withdraw": lambda n: {"recognition": WITHDRAWN, "mat": None},
    "enrol": lambda n: {"recognition": GIVEN, "mat": strides(n)},
}
actions = st.sampled_from([*["hear"] * 12, *[*CHANGES, "lapse"] * 3, "erase"])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 2), actions, st.integers(0, 2)), max_size=25), st.booleans())
def test_copies_that_meet_agree_and_an_order_is_undone_only_by_someone_who_had_seen_it(history, one_is_old):
    copies, seen, orders = [ANN] * 3, [set(), set(), set()], {"block": set(), "withdraw": set()}
    merges = [release_one_merge if one_is_old else merge, merge, merge]
    for number, (unit, action, other) in enumerate(history):
        if action == "hear":
            copies[unit], seen[unit] = merges[unit](copies[unit], copies[other]), seen[unit] | seen[other]
        elif copies[unit].erased or action == "erase":
            copies[unit] = Record(ANN.key, {})
        elif action == "lapse":
            copies[unit] = without_biometrics(copies[unit])
        else:
            write = release_one_change if one_is_old and unit == 0 else change
            copies[unit] = write(copies[unit], str(unit), CHANGES[action](number))
            seen[unit] = seen[unit] | {number}
            orders.get(action, set()).add(number)
            if undoes := {"assign": "block", "enrol": "withdraw"}.get(action):
                orders[undoes] -= seen[unit]
    for a, b in permutations(copies, 2):
        assert merge(a, b) == merge(b, a) == merge(merge(a, b), merge(a, b))
    for _ in range(3):
        for unit, other in permutations(range(3), 2):
            copies[unit] = merges[unit](copies[unit], copies[other])
    assert len({copy.to_bytes() for copy in copies}) == 1
    assert copies[0].erased == any(action == "erase" for _, action, _ in history)
    guest = Guest(copies[0])
    assert guest.consents_to("recognition") or not guest.enrolments
    if not (copies[0].erased or one_is_old):
        assert guest.wristband.blocked == bool(orders["block"])
        assert guest.consents_to("recognition") != bool(orders["withdraw"])
