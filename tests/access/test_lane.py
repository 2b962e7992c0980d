"""How a lane's gate shares out the risk. Among 2,000 guests a first walk needs 5.37, and its first stride 6.53."""

import numpy as np
import pytest

from solegate.access.happenings import HalfWalk, RestOfWalk, Walk
from solegate.access.outcome import Outcome
from solegate.access.risk import BOTH_STRIDES, FIRST_ALONE, LANE_SHARES, SECOND_ALONE, Risks
from tests.support.gate import EXPIRED, Door


@pytest.fixture
def door():
    return Door(["ann", "bo", *map(str, range(1998))], is_lane=True)


def answer(outcome):
    return outcome.decision.answer, outcome.decision.guest


def test_the_shares_add_up_to_the_stated_risk():
    assert (sum(LANE_SHARES), FIRST_ALONE + SECOND_ALONE + BOTH_STRIDES) == pytest.approx((1, 1))


def test_strangers_who_take_every_look_get_in_no_more_often_than_stated():
    """Every look is independent of the others, which is the worst case."""
    rng, risks, let_in = np.random.default_rng(0), Risks(stranger_percent=10, impostor_percent=10), 0
    for _ in range(3000):
        door = Door(["ann"], is_lane=True, risks=risks)
        for began_s in (0, 5):
            first, second, joint = -np.log10(rng.random(3))
            second = max(second, risks.needed_with_claim())  # as if the joint look always counted
            if door.walk_lane(door.look(first), door.look(second, joint=[joint]), began_s).unlock:
                let_in += 1
                break
    assert 0.075 < let_in / 3000 < 0.11


def test_the_first_pair_decides_only_when_it_is_sure(door):
    assert door.decide(HalfWalk(Walk(0, 1, door.look(6.5)))) == Outcome()
    assert answer(door.decide(HalfWalk(Walk(0, 1, door.look(6.6))))) == ("accept", "ann")


def test_the_first_pair_opens_for_nobody_whom_the_whole_walk_would_refuse(door):
    assert door.decide(HalfWalk(Walk(0, 1, door.look(9), waited_s=3))) == Outcome()
    assert door.decide(HalfWalk(Walk(0, 1, door.look(9, 9)))) == Outcome()
    door.passes["ann"] = EXPIRED
    assert door.walk_lane(door.look(9), door.look(9), 0).decision.reason == "expired"
    door.closed["locked_down"] = True
    assert door.walk_lane(door.look(0, 9), door.look(0, 9), 20).decision.reason == "lockdown"


def test_two_strides_that_are_each_too_weak_pass_together(door):
    needed = Risks().needed_on_lane(2000)
    assert answer(door.walk_lane(door.look(4), door.look(4, joint=[needed - 0.01]), 0)) == ("retry", None)
    outcome = door.walk_lane(door.look(4), door.look(4, joint=[needed + 0.01]), 20)
    assert (answer(outcome), outcome.strides) == (("accept", "ann"), ("1st", "2nd"))


def test_a_follower_is_not_carried_in_by_the_stride_ahead_and_is_not_kept_out_by_it(door):
    assert answer(door.walk_lane(door.look(6.4), door.look(3, joint=[9]), 0)) == ("retry", None)
    assert answer(door.walk_lane(door.look(6.4), door.look(0, 7, joint=[3, 3]), 20)) == ("accept", "bo")


def test_a_stride_that_stands_alone_has_the_whole_share_of_its_walk(door):
    assert answer(door.walk_lane(door.look(5.4), None, 0)) == ("accept", "ann")


def test_a_further_walk_needs_more_but_the_next_in_line_does_not(door):
    door.walk_lane(door.look(0), door.look(0), 0)
    assert answer(door.walk_lane(door.look(4), door.look(4, joint=[5.5]), 1)) == ("accept", "ann")
    door.walk_lane(door.look(0), door.look(0), 20)
    assert answer(door.walk_lane(door.look(4), door.look(4, joint=[5.5]), 25)) == ("deny", None)


def test_a_claim_outlasts_an_unsure_first_pair_and_is_used_up_once(door):
    door.claim("ann", 0)
    door.claim("bo", 0.9)
    outcomes = [door.walk_lane(door.look(3.5), door.look(3.5), 0.5), door.walk_lane(door.look(0, 5), None, 1.5)]
    assert [(each.decision.reason, each.decision.guest) for each in outcomes] == [
        ("verified", "ann"),
        ("verified", "bo"),
    ]


@pytest.mark.parametrize(("rarity", "strides"), [(4, ("1st", "2nd")), (2, ("1st",))])
def test_the_second_stride_of_an_admitted_walk_is_learnt_from_if_it_is_the_guests(door, rarity, strides):
    early = door.walk_lane(door.look(9), None, 0)
    rest = door.decide(RestOfWalk(early.admission, Walk(1.1, 2.3, door.look(rarity), stride="2nd")))
    assert (early.strides, rest) == ((), Outcome(strides=strides, accepted_earlier=early.decision))
