import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solegate.access.happenings import Attempt, Claim, Tap
from solegate.access.matching import first_look, join_independent
from solegate.access.reasons import Reason
from solegate.access.risk import SHARES, Risks
from solegate.mat import crossing
from solegate.roster.passes import Pass
from solegate.sole import refusal
from tests.support.gate import EXPIRED, NOW_S, Door, evidence

GUESTS = ["ann", "bo", "cy"]
CROWD = [str(number) for number in range(400)]
BOTH = frozenset({"mat", "sole"})


def gist(outcome):
    return outcome.decision.answer, outcome.decision.reason, outcome.decision.guest


def test_the_looks_of_an_attempt_share_one_budget():
    assert sum(SHARES) == pytest.approx(1)


def test_every_flaw_of_a_capture_is_a_reason():
    assert {*crossing.ADVICE, *refusal.ADVICE} <= {reason.value for reason in Reason}


def test_the_threshold_tightens_with_the_guests_whose_pass_is_valid():
    everyone, ten = Door(CROWD), Door(CROWD, dict.fromkeys(CROWD[10:], EXPIRED))
    assert [door.walk(door.look(3.5), 0).decision.answer for door in (everyone, ten)] == ["retry", "accept"]


@pytest.mark.parametrize(
    ("passes", "reason"),
    [
        ((), "no_pass"),
        (EXPIRED, "expired"),
        ((Pass(until_s=NOW_S),), "expired"),
        ((Pass(from_s=NOW_S + 1),), "not_yet_valid"),
        ((Pass(doors=("sauna",)),), "wrong_door"),
        ((*EXPIRED, Pass("2", from_s=NOW_S + 9)), "not_yet_valid"),
        ((*EXPIRED, Pass("2", doors=("sauna",))), "expired"),
        ((Pass(doors=("sauna",), until_s=1),), "expired"),
    ],
)
def test_a_guest_without_a_valid_pass_is_named_and_told_why_however_they_come(passes, reason):
    door = Door(GUESTS, {"ann": passes, "dee": passes}, unenrolled=["dee"], recognises=BOTH)
    outcomes = [door.walk(door.look(9), 0), door.end_scan(Attempt(), door.look(9), 1), door.tap("ann", 2)]
    assert {gist(outcome) for outcome in outcomes} == {("deny", reason, "ann")}
    assert gist(door.tap("dee", 3)) == ("deny", reason, "dee")
    assert door.decide(Claim(4, door.guest("ann"))).refusal.reason == reason
    assert not any(outcome.unlock for outcome in outcomes)


def test_a_guest_without_a_valid_pass_is_named_only_as_surely_as_an_accept():
    door = Door(CROWD, dict.fromkeys(CROWD[:390], EXPIRED))
    assert gist(door.walk(door.look(4.7), 0)) == ("retry", "no_match", None)
    assert gist(door.walk(door.look(4.8), 20)) == ("deny", "expired", "0")
    assert gist(door.walk(door.look(6, 6), 40)) == ("deny", "expired", None)


def test_a_guest_without_a_valid_pass_does_not_compete():
    door = Door(CROWD, {"0": EXPIRED})
    assert gist(door.walk(door.look(9, 8.5), 0)) == ("accept", "identified", "1")
    assert gist(door.walk(door.look(5, 4.5), 20)) == ("retry", "no_match", None), "she keeps her second try"


def test_a_pass_that_ends_between_the_claim_and_the_stride_does_not_open():
    door = Door(GUESTS)
    door.claim("ann", 0)
    door.passes["ann"] = EXPIRED
    assert gist(door.walk(door.look(9), 1)) == ("deny", "expired", "ann")


def test_two_guests_who_match_alike_are_not_guessed_between():
    door = Door(GUESTS)
    assert gist(door.walk(door.look(6, 5.5), 0)) == ("retry", "ambiguous", None)
    assert not first_look(evidence([6, 5.5, 0]), Risks())[1].any()


@given(st.lists(st.floats(0, 6, width=32), min_size=3, max_size=3))
def test_the_columns_of_score_are_what_the_gate_decides(rarity):
    def opens_as(claim):
        door = Door(GUESTS)
        if claim:
            door.claim(claim, 0)
        outcome = door.walk(door.look(*rarity), 1)
        return outcome.unlock and outcome.decision.guest

    verify, identify = first_look(evidence(rarity), Risks())
    assert list(verify) == [opens_as(guest) == guest for guest in GUESTS]
    assert list(identify) == [opens_as(None) == guest for guest in GUESTS]


def test_an_empty_gallery_admits_nobody():
    door = Door([])
    assert gist(door.walk(door.look(), 0)) == ("retry", "no_match", None)


def test_a_claim_lasts_five_seconds_and_serves_one_person():
    door = Door(CROWD)
    weak = door.look(3.3)
    door.claim("0", 0)
    assert gist(door.walk(weak, 4.9, 6)) == ("accept", "verified", "0")
    assert gist(door.walk(weak, 5, 6.1)) == ("retry", "no_match", None)
    door.claim("0", 100)
    assert gist(door.walk(weak, 105.1)) == ("retry", "no_match", None)


def test_a_claim_does_not_admit_someone_else_but_the_next_guest_in_line_is_known():
    door = Door(GUESTS)
    door.claim("ann", 0)
    assert gist(door.walk(door.look(0, 9), 1)) == ("retry", "no_match", "ann")
    assert gist(door.walk(door.look(0, 9, joint=[0]), 2)) == ("accept", "identified", "bo")


def test_guests_who_have_both_tapped_may_cross_in_either_order_and_share_the_risk():
    door = Door(CROWD)
    for start_s, first, expected in ((0, 3.5, "accept"), (100, 3.4, "retry")):
        door.tap("0", start_s), door.tap("1", start_s + 0.5)
        assert door.walk(door.look(0, first), start_s + 1).decision.answer == expected
    door.tap("0", 200), door.tap("1", 200.5)
    assert gist(door.walk(door.look(0, 3.5), 201)) == ("accept", "verified", "1")
    assert gist(door.walk(door.look(3.2), 202)) == ("accept", "verified", "0")


def test_repeated_failures_on_a_claim_back_off_and_success_forgives():
    door, waits = Door(GUESTS), []
    for now_s in (0, 20, 40, 41, 80, 81):
        waits.append(door.claim("ann", now_s))
        door.walk(door.look(), now_s)
    assert waits == [0, 0, 0, 29, 0, 59]
    assert door.claim("ann", 200) == 0
    assert door.walk(door.look(9), 200).decision.answer == "accept"
    assert door.claim("ann", 201) == 0


@pytest.mark.parametrize(
    ("second", "after_s", "answer"),
    [(3.5, 7, "accept"), (3.5, 8.1, "retry"), (2.5, 7, "deny")],
    ids=["together", "lapsed", "perhaps another person"],
)
def test_a_second_stride_counts_with_the_first(second, after_s, answer):
    door = Door(CROWD)
    assert door.walk(door.look(4), 0).decision.answer == "retry"
    assert door.walk(door.look(second, joint=[8]), after_s).decision.answer == answer


@pytest.mark.parametrize(("how", "reason"), [({"flaw": Reason.OFF_MAT}, "off_mat"), ({"waited_s": 2.1}, "stale")])
def test_a_bad_or_late_capture_spends_nothing(how, reason):
    door = Door(CROWD)
    door.claim("0", 0)
    assert gist(door.walk(None if "flaw" in how else door.look(9), 1, **how)) == ("retry", reason, "0")
    assert gist(door.walk(door.look(3.2), 2)) == ("accept", "verified", "0")


def test_a_late_tap_opens_nothing():
    assert gist(Door([], unenrolled=["dee"]).decide(Tap(0, "dee", waited_s=2.1))) == ("retry", "stale", None)


@pytest.mark.parametrize(
    ("closed", "reason"),
    [("locked_down", "lockdown"), ("store_is_damaged", "damaged_store"), ("is_catching_up", "catching_up")],
)
def test_a_closed_door_opens_for_nothing_and_honours_no_earlier_opening(closed, reason):
    door = Door(GUESTS, unenrolled=["dee"], recognises=BOTH)
    door.open(0)
    attempt, door.closed = door.begin_scan(0), {closed: True}
    verdicts = [door.walk(door.look(9), 1), door.tap("dee", 1), door.end_scan(attempt, door.look(9), 1)]
    assert {gist(outcome)[:2] for outcome in verdicts} == {("deny", reason)}
    assert door.open(2).refusal.reason == reason and door.begin_scan(2) is None
    assert not any(outcome.unlock or outcome.notices for outcome in [*verdicts, door.open(2)])


def test_a_model_of_simulated_feet_opens_for_no_foot():
    door = Door(GUESTS, recognises=BOTH, model_is_unfit=True)
    outcomes = [door.walk(door.look(9), 0), door.end_scan(Attempt(), door.look(9), 1)]
    assert {(*gist(outcome), outcome.unlock) for outcome in outcomes} == {("deny", "simulated_model", None, None)}


def test_a_scan_finishes_a_stride_and_leaves_the_mat_free():
    door = Door(CROWD, recognises=BOTH)
    door.walk(door.look(4), 0)
    attempt = door.begin_scan(7)
    assert door.begin_scan(7) == Attempt()
    assert door.end_scan(attempt, door.look(3.5), 40).decision.answer == "accept"
    assert door.end_scan(Attempt(), door.look(3.5), 40).decision.answer == "deny"


def test_the_ball_is_scanned_only_when_it_could_help():
    door = Door(GUESTS, recognises=BOTH)
    unsure, hopeless, sure = (door.end_scan(Attempt(), door.look(r), 0, ball_is_left=True) for r in (2, 0.3, 9))
    assert (unsure.decision, unsure.scan) == (None, Attempt(looks=1))
    assert (hopeless.decision.answer, sure.decision.answer) == ("deny", "accept")


def test_joined_evidence_of_impostors_is_as_rare_as_it_says():
    first, second = -np.log10(np.random.default_rng(0).random((2, 400_000), np.float32) + 1e-12)
    assert np.mean(join_independent(first, second) >= 2) == pytest.approx(0.01, rel=0.06)


@pytest.mark.parametrize("claims", [0, 1, 3])
def test_impostors_who_use_every_look_pass_within_the_stated_risk(claims):
    rng, risks, passed, attempts = np.random.default_rng(1), Risks(impostor_percent=10, stranger_percent=10), 0, 2000
    for _ in range(attempts):
        door = Door(CROWD[:20], risks=risks, recognises=BOTH)
        a, b, joint, quick, ball = -np.log10(rng.random((5, 20)))  # independent, which is the worst for a union
        for guest in CROWD[:claims]:
            door.claim(guest, 0)
        outcome = door.walk(door.look(*a), 0)
        if not outcome.unlock:
            outcome = door.walk(door.look(*b, joint=list(joint)), 6)
        if not outcome.unlock:
            outcome = door.end_scan(door.begin_scan(7), door.look(*quick), 8, ball_is_left=True)
        if outcome.scan:
            outcome = door.end_scan(outcome.scan, door.look(*ball), 9)
        passed += bool(outcome.unlock)
    assert 0.05 < passed / attempts <= 0.1


rarities = st.lists(st.floats(0, 8), min_size=3, max_size=3)
moves = st.tuples(st.sampled_from(["claim", "stride", "scan", "flaw"]), st.floats(0, 10), rarities, rarities)


@given(st.lists(moves, max_size=12), st.sets(st.sampled_from(GUESTS)))
def test_whatever_came_before_the_capture_at_hand_must_itself_be_of_a_guest_with_a_pass(script, expired):
    risks, now_s = Risks(), 0
    door = Door(GUESTS, dict.fromkeys(expired, EXPIRED), recognises=BOTH)
    for move, wait_s, alone, joint in script:
        now_s, seen = now_s + wait_s, door.look(*alone, joint=joint)
        if move == "claim":
            door.claim(GUESTS[int(np.argmax(joint))], now_s)
            continue
        if move == "flaw":
            outcome = door.walk(None, now_s, flaw=Reason.GAP)
        else:
            outcome = door.end_scan(door.begin_scan(now_s), seen, now_s) if move == "scan" else door.walk(seen, now_s)
        assert bool(outcome.unlock) == (outcome.decision.answer == "accept")
        if outcome.unlock:
            assert move != "flaw" and outcome.decision.guest not in expired
            needed = min(risks.needed_among(3 - len(expired)), risks.needed_with_claim())
            assert alone[GUESTS.index(outcome.decision.guest)] >= needed - 1e-4
