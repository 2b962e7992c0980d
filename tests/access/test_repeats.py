"""Coming in again at a door that joins no zones."""

import pytest

from solegate.roster.passes import Pass
from tests.support.gate import Door


def family_door(**rules):
    return Door([], {"ann": (Pass(companions=2),)}, unenrolled=["ann"], **rules)


def come_with_two(door, at_s):
    outcomes = [door.tap("ann", at_s), *(door.walk(door.look(), at_s + 0.5 * step) for step in (1, 2, 3))]
    return [notice.type for outcome in outcomes for notice in outcome.notices]


FIRST = ["door_opened", "passage", "passage", "passage"]


def test_with_no_rules_a_wristband_that_is_handed_back_is_a_second_entry_and_brings_no_more_companions():
    door = family_door()
    again = ["door_opened", "second_entry", "passage", "tailgate", "tailgate"]
    assert [come_with_two(door, at_s) for at_s in (0, 11, 15, 1000)] == [FIRST, again, again, FIRST]


def test_a_family_that_has_stepped_out_comes_in_again():
    door = family_door()
    come_with_two(door, 0), door.walk(None, 20, leaving=True)
    assert come_with_two(door, 40) == FIRST


@pytest.mark.parametrize(("has_mat", "unlock"), [(True, "longer"), (False, "usual")])
def test_companions_whom_a_mat_has_not_seen_can_still_come(has_mat, unlock):
    door = family_door(has_mat=has_mat)
    assert [door.tap("ann", at_s).unlock for at_s in (0, 20)] == ["longer", unlock]
