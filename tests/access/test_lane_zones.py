"""A lane at a door that joins zones."""

import numpy as np
import pytest

from solegate.access.happenings import HalfWalk, Look, Walk, as_one_walk
from tests.support.gate import evidence
from tests.support.premises import Baths


def crossing(baths, after_s, alone, together=0):
    rarity, at_s = np.float32([alone]), baths.now_s + after_s
    look = Look(["ann"], np.ones(1, bool), evidence(rarity), rarity, lambda _, rows: np.float32([together])[rows])
    return Walk(at_s, at_s + 1, look)


def test_a_guest_who_stops_between_the_pairs_until_the_door_has_shut_is_let_in_again():
    baths = Baths(spa={"second_entry": "refuse"})
    baths.add("ann", enrolled=True)
    assert baths.decide("entrance", HalfWalk(crossing(baths, 0, 9))).unlock
    assert baths.walk("entrance", "ann", 8, is_through=True) == "identified"
    assert (baths.counts, baths.seen("second_entry")) == ((1, 0), [])


@pytest.mark.parametrize(
    ("first", "second", "together", "name"), [(9, 1, 0, "ann"), (2, 3.2, 6, "ann"), (2, 2, 2, None)]
)
def test_a_way_out_uses_both_strides_and_counts_one_leaver(first, second, together, name):
    baths = Baths()
    baths.add("ann", enrolled=True), baths.walk("entrance", "ann")
    parts = [crossing(baths, 60, first), crossing(baths, 61, second, together)]
    baths.decide("exit", HalfWalk(parts[0]))
    assert baths.decide("exit", as_one_walk(parts)).lets_out
    assert ([guest for guest, _ in baths.seen("exit")], baths.counts) == ([name], (0, 0))
