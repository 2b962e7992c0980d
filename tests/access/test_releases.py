"""Turnstiles and controllers, at which a guest who is let in has yet to come in."""

import pytest

from solegate.access.door_rules import ControllerRules, Rules, TurnstileRules
from solegate.access.gate import Gate
from solegate.access.happenings import ControllerAnswer, Open, Passed, Quiet, Tap, Walk
from solegate.roster.guest import Wristband
from solegate.roster.passes import Pass
from tests.support.premises import DOORS, Baths

ONE_VISIT = Pass(visits=1, serial="a1")


class Lanes(Baths):
    """A site with a second entrance, `side`, and the same barrier at every door."""

    def __init__(self, barrier, **rules):
        super().__init__(doors=DOORS | {"side": DOORS["entrance"]}, **rules)
        self.barrier, self.pulses, self.cards = barrier, 0, []
        self.restart()

    def restart(self):
        self.gates = {door: Gate(Rules(door, barrier=self.barrier)) for door in self.rules.doors}

    def decide(self, door, happening):
        outcome = super().decide(door, happening)
        assert outcome.unlock is None
        self.pulses += outcome.pulses
        self.cards += [outcome.decision.card.number] if outcome.decision and outcome.decision.card else []
        return outcome

    def wait(self, seconds, door="entrance"):
        for _ in range(seconds):
            self.now_s += 1
            self.decide(door, Quiet(self.now_s))

    def passes(self, door="entrance"):
        self.decide(door, Passed(self.now_s))
        self.wait(1, door)

    def answer(self, opens):
        self.decide("entrance", ControllerAnswer(self.now_s, opens))

    @property
    def spent(self):
        return sum(use.visits for use in self.uses.values())

    @property
    def entered(self):
        return [(guest, detail["who"]) for guest, detail in self.seen("entered")]


@pytest.fixture
def lanes():
    lanes = Lanes(TurnstileRules())
    lanes.add("ann", ONE_VISIT)
    lanes.add("bo", Pass(companions=2), enrolled=True)
    return lanes


def test_a_visit_is_spent_by_the_passage_and_not_by_the_release(lanes):
    assert (lanes.tap("entrance", "ann"), lanes.pulses, lanes.spent, lanes.counts) == ("wristband", 1, 0, (0, 0))
    lanes.wait(11)
    assert (lanes.seen("release_unused"), lanes.spent) == ([("ann", {"people": 1, "cause": "timeout"})], 0)
    lanes.tap("entrance", "ann")
    lanes.passes()
    assert (lanes.pulses, lanes.spent, lanes.counts, list(lanes.presence.inside)) == (2, 1, (1, 0), ["ann"])
    assert lanes.seen("entered") == [("ann", {"who": "guest", "zone": "spa", "visits_left": 0})]


def test_a_party_and_the_queue_behind_it_get_one_pulse_each_in_turn(lanes):
    lanes.walk("entrance", "bo")
    lanes.walk("entrance", after_s=1)  # a companion, whom the mat must not count as well
    lanes.tap("entrance", "ann", after_s=1)
    for people in range(1, 5):
        assert lanes.pulses == people
        lanes.passes()
    assert (lanes.pulses, lanes.counts) == (4, (4, 0))
    assert sorted(lanes.entered) == [("ann", "guest"), ("bo", "companion"), ("bo", "companion"), ("bo", "guest")]


def test_the_next_guest_does_not_come_free_on_an_absent_companion_s_release(lanes):
    lanes.walk("entrance", "bo")
    lanes.passes()
    lanes.tap("entrance", "ann", after_s=2)
    lanes.passes()
    lanes.wait(30)
    assert (lanes.entered, lanes.spent) == ([("bo", "guest"), ("ann", "guest")], 1)
    assert (lanes.pulses, lanes.seen("release_unused")) == (3, [("bo", {"people": 2, "cause": "timeout"})])


@pytest.mark.parametrize(("after_s", "entered"), [(1, "ann"), (4, "cy")])
def test_a_release_that_has_stood_idle_spends_the_visit_of_the_newcomer(lanes, after_s, entered):
    lanes.add("cy", ONE_VISIT)
    lanes.tap("entrance", "ann")
    lanes.tap("entrance", "cy", after_s=after_s)
    lanes.passes()
    lanes.wait(30)
    assert (lanes.entered, lanes.spent, lanes.uses[entered, "a1"].visits) == ([(entered, "guest")], 1, 1)


def test_nor_do_a_newcomer_s_companions_or_an_operator_s_people_spend_the_idle_guest_s_visit(lanes):
    lanes.tap("entrance", "ann")
    lanes.wait(4)
    lanes.decide("entrance", Open(lanes.now_s, 1, False, "desk"))
    lanes.passes()
    lanes.walk("entrance", "bo", after_s=0)
    for _ in range(3):
        lanes.passes()
    lanes.wait(30)
    assert (lanes.spent, lanes.counts, [guest for guest, _ in lanes.seen("release_unused")]) == (0, (4, 0), ["ann"])


def test_a_guest_who_was_only_slow_costs_nobody_in_a_long_queue_their_release(lanes):
    queue = [f"guest {number}" for number in range(12)]
    lanes.tap("entrance", "ann")
    lanes.wait(2)
    for guest in queue:
        lanes.add(guest, ONE_VISIT)
        lanes.tap("entrance", guest, after_s=2)
        lanes.passes()  # the one before them
    lanes.passes()
    assert (sorted(lanes.presence.inside), lanes.spent, lanes.pulses) == (["ann", *sorted(queue)], 13, 13)


def test_one_visit_gives_one_release_at_one_door(lanes):
    reasons = [lanes.tap(door, "ann", after_s=2) for door in ("entrance", "entrance", "side")]
    assert (reasons, lanes.pulses) == (["wristband", "wristband", "release_pending"], 1)
    lanes.wait(7)
    assert (lanes.tap("side", "ann", after_s=0), lanes.pulses) == ("wristband", 2)


def test_a_guest_who_taps_again_as_the_turnstile_locks_gets_another_release(lanes):
    lanes.tap("entrance", "ann")
    lanes.tap("entrance", "ann", after_s=9)
    lanes.wait(1)
    lanes.passes()
    assert (lanes.pulses, lanes.entered, lanes.seen("release_unused")) == (2, [("ann", "guest")], [])


def test_a_restart_spends_nothing_and_holds_the_visit_no_longer_than_a_release_could(lanes):
    lanes.tap("entrance", "ann")
    lanes.restart()
    assert (lanes.tap("side", "ann", after_s=31), lanes.spent, lanes.counts) == ("wristband", 0, (0, 0))


def test_a_passage_with_no_release_is_an_event_and_a_person(lanes):
    lanes.passes()
    assert (lanes.seen("unreleased_passage"), lanes.counts, lanes.pulses) == ([(None, {})], (1, 0), 0)


def test_someone_who_steps_back_has_neither_come_nor_left(lanes):
    lanes.passes()
    lanes.walk("entrance", "bo")
    lanes.walk("entrance", after_s=4, leaving=True)
    assert (lanes.counts, len(lanes.seen("stepped_back"))) == ((1, 0), 1)


def test_those_who_wait_get_no_release_in_a_lockdown_or_beyond_the_cap():
    for cap, state in ((1, {}), (9, {"locked_down": True})):
        lanes = Lanes(TurnstileRules(), spa={"cap": cap})
        for guest in ("ann", "cy"):
            lanes.add(guest)
            lanes.tap("entrance", guest, after_s=1)
        lanes.state = state
        lanes.passes()
        assert (lanes.pulses, lanes.entered) == (1, [("ann", "guest")])
        assert lanes.seen("release_unused") == [("cy", {"people": 1, "cause": "withdrawn"})]


def test_an_operator_s_people_are_counted_as_they_pass(lanes):
    lanes.decide("entrance", Open(lanes.now_s, 3, False, "desk"))
    lanes.passes()
    lanes.wait(30)
    assert (lanes.pulses, lanes.counts, lanes.entered) == (2, (1, 0), [(None, "other")])


def test_a_way_out_pulses_for_each_leaver_and_an_entrance_for_none(lanes):
    assert lanes.decide("entrance", Tap(0, "ann", leaving=True)).pulses == 0
    assert lanes.decide("exit", Walk(0, 1, people=2)).pulses == 2
    assert lanes.decide("exit", Tap(100, "anyone")).pulses == 1
    assert lanes.decide("exit", Walk(101, 102)).pulses == 0
    assert lanes.decide("exit", Walk(200, 201, flaw="wheels")).pulses == 1


@pytest.fixture
def controlled():
    lanes = Lanes(ControllerRules())
    lanes.add("1001", ONE_VISIT)
    lanes.add("1002", enrolled=True)
    return lanes


def test_only_the_controller_s_green_makes_an_entry(controlled):
    controlled.tap("entrance", "1001")
    assert controlled.tap("entrance", "1001", after_s=2) == "release_pending"
    controlled.answer(opens=False)
    controlled.tap("entrance", "1001")
    controlled.wait(5)
    controlled.answer(opens=True)
    assert [detail["cause"] for _, detail in controlled.seen("release_unused")] == ["refused", "timeout"]
    assert (controlled.spent, controlled.counts) == (0, (0, 0))

    controlled.tap("entrance", "1001")
    controlled.walk("entrance", "1002", after_s=1)
    controlled.answer(opens=True)
    assert (controlled.entered, controlled.spent) == ([("1002", "guest")], 0)
    assert controlled.cards == ["0000001001"] * 3 + ["0000001002"]


def test_a_card_s_light_is_the_controller_s_answer_and_red_if_none_comes(controlled):
    happenings = Tap(0, "1001"), Quiet(5), Tap(6, "1001"), ControllerAnswer(7, opens=True)
    assert [controlled.decide("entrance", each).light for each in happenings] == [None, "deny", None, "accept"]


def test_with_no_light_a_report_is_an_entry():
    lanes = Lanes(ControllerRules(lights_green=False))
    lanes.add("1001", ONE_VISIT)
    lanes.tap("entrance", "1001")
    assert (lanes.spent, lanes.counts) == (1, (1, 0))


@pytest.mark.parametrize(
    ("band", "state", "reason"),
    [
        (None, {}, "no_card"),
        (Wristband("99999999"), {}, "no_card"),
        (Wristband("1003", blocked=True), {}, "blocked_wristband"),
        (Wristband("1003"), {"controller_is_away": True}, "controller_away"),
    ],
)
def test_a_guest_whose_card_cannot_be_reported_is_refused(controlled, band, state, reason):
    controlled.add("cy", enrolled=True, wristband=band)
    controlled.state = state
    assert (controlled.walk("entrance", "cy"), controlled.cards) == (reason, [])


def test_open_is_refused_where_only_the_controller_can(controlled):
    assert controlled.decide("entrance", Open(0, 1, False, "desk")).refusal.reason == "no_relay"
