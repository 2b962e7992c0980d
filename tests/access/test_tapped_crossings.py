"""Whoever crosses just after a tap is nearly always the one who tapped, however like another guest they walk."""

import numpy as np
import pytest

from solegate.access.happenings import HalfWalk, Look, Walk
from solegate.roster.passes import Pass
from tests.support.gate import evidence
from tests.support.premises import Baths


def walk_like_ann(baths, rarity):
    return Walk(baths.now_s + 1, baths.now_s + 2, Look(["ann"], np.ones(1, bool), evidence([rarity])))


@pytest.fixture
def baths():
    baths = Baths()
    baths.add("ann", Pass(visits=1, serial="card"), enrolled=True), baths.add("bo")
    return baths


@pytest.mark.parametrize(("rarity", "inside"), [(3.5, {"bo"}), (9, {"ann", "bo"})])
def test_a_chance_likeness_spends_no_other_guests_ticket(baths, rarity, inside):
    baths.tap("entrance", "bo")
    walk = walk_like_ann(baths, rarity)
    baths.decide("entrance", HalfWalk(walk)).decision or baths.decide("entrance", walk)
    assert (set(baths.presence.inside), baths.uses["ann", "card"].visits) == (inside, len(inside) - 1)


def test_a_chance_likeness_takes_no_other_guest_off_the_roll_call(baths):
    baths.walk("entrance", "ann"), baths.tap("entrance", "bo"), baths.tap("exit", "bo")
    baths.decide("exit", walk_like_ann(baths, 3.5))
    assert (set(baths.presence.inside), baths.counts) == ({"ann"}, (1, 0))
