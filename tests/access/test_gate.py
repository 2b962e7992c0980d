import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solegate.access.gate import Gate
from solegate.access.matching import first_look, join_independent
from solegate.access.risk import SHARES, Risks
from solegate.access.values import Attempt, Look
from solegate.evidence import Evidence

GUESTS = ["ann", "bo", "cy"]


def evidence(rarity):
    return Evidence(np.asarray(rarity, np.float32), np.asarray(rarity, np.float32))


def look(*rarity, joint=None, valid=None):
    guests = GUESTS if len(rarity) == 3 else [str(number) for number in range(len(rarity))]
    valid = np.ones(len(rarity), bool) if valid is None else np.array(valid)
    return Look(guests, valid, evidence(rarity), None if joint is None else evidence(joint))


def outcome(decision):
    return decision.answer, decision.reason, decision.guest


def test_the_looks_of_an_attempt_share_one_budget():
    assert sum(SHARES) == pytest.approx(1)


def test_the_threshold_tightens_with_the_guests_whose_pass_is_valid():
    rarity = [3.5] + [0] * 99
    assert Gate(Risks()).judge_stride(look(*rarity), 0).answer == "retry"
    assert Gate(Risks()).judge_stride(look(*rarity, valid=[True] * 10 + [False] * 90), 0).answer == "accept"


def test_a_guest_without_a_pass_is_denied_and_not_named():
    decision = Gate(Risks()).judge_stride(look(9, 4, 0, valid=[False, True, True]), 0)
    assert outcome(decision) == ("deny", "no_pass", None)


def test_two_guests_who_match_alike_are_not_guessed_between():
    assert outcome(Gate(Risks()).judge_stride(look(6, 5.5, 0), 0)) == ("retry", "ambiguous", None)
    assert not first_look(evidence([6, 5.5, 0]), Risks())[1].any()


def test_an_empty_gallery_admits_nobody():
    assert outcome(Gate(Risks()).judge_stride(look(), 0)) == ("retry", "no_match", None)


def test_a_claim_lasts_five_seconds_and_serves_one_person():
    gate, weak = Gate(Risks()), look(*[3.3] + [0] * 999)
    gate.claim("0", 0)
    assert outcome(gate.judge_stride(weak, 4.9)) == ("accept", "verified", "0")
    assert outcome(gate.judge_stride(weak, 5)) == ("retry", "no_match", None)
    gate.claim("0", 100)
    assert gate.judge_stride(weak, 105.1).answer == "retry"


def test_a_claim_does_not_admit_someone_else_but_the_next_guest_in_line_is_known():
    gate = Gate(Risks())
    gate.claim("ann", 0)
    assert outcome(gate.judge_stride(look(0, 9, 0), 1)) == ("retry", "no_match", "ann")
    assert outcome(gate.judge_stride(look(0, 9, 0, joint=[0, 0, 0]), 2)) == ("accept", "identified", "bo")


def test_repeated_failures_on_a_claim_back_off_and_success_forgives():
    gate, waits = Gate(Risks()), []
    for now_s in (0, 20, 40, 41, 80, 81):
        waits.append(gate.claim("ann", now_s))
        gate.judge_stride(look(0, 0, 0), now_s)
    assert waits == [0, 0, 0, 29, 0, 59]
    assert gate.claim("ann", 200) == 0
    assert gate.judge_stride(look(9, 0, 0), 200).answer == "accept"
    assert gate.claim("ann", 201) == 0


@pytest.mark.parametrize(
    ("second", "after_s", "answer"),
    [(3.5, 7, "accept"), (3.5, 8.1, "retry"), (2.5, 7, "deny")],
    ids=["together", "lapsed", "perhaps another person"],
)
def test_a_second_stride_counts_with_the_first(second, after_s, answer):
    gate, rest = Gate(Risks()), [0] * 399
    assert gate.judge_stride(look(4, *rest), 0).answer == "retry"
    assert gate.judge_stride(look(second, *rest, joint=[8, *rest]), after_s).answer == answer


def test_a_bad_capture_spends_nothing():
    gate = Gate(Risks())
    gate.claim("ann", 0)
    assert outcome(gate.refuse_capture("off_mat", 1)) == ("retry", "off_mat", "ann")
    assert gate.attempt(1).looks == 0


def test_a_scan_finishes_a_stride_and_leaves_the_mat_free():
    gate, rest = Gate(Risks(), has_scanner=True), [0] * 399
    gate.judge_stride(look(4, *rest), 0)
    attempt = gate.begin_scan(7)
    assert gate.attempt(7) == Attempt()
    assert gate.judge_scan(attempt, look(3.5, *rest), 40, ball_is_left=False).answer == "accept"
    assert gate.judge_scan(Attempt(), look(3.5, *rest), 40, ball_is_left=False).answer == "deny"


def test_the_ball_is_scanned_only_when_it_could_help():
    gate = Gate(Risks(), has_scanner=True)
    assert gate.judge_scan(Attempt(), look(2, 0, 0), 0, ball_is_left=True) == Attempt(looks=1)
    assert gate.judge_scan(Attempt(), look(0.3, 0, 0), 0, ball_is_left=True).answer == "deny"
    assert gate.judge_scan(Attempt(), look(9, 0, 0), 0, ball_is_left=True).answer == "accept"


def test_joined_evidence_of_impostors_is_as_rare_as_it_says():
    first, second = -np.log10(np.random.default_rng(0).random((2, 400_000), np.float32) + 1e-12)
    assert np.mean(join_independent(first, second) >= 2) == pytest.approx(0.01, rel=0.06)


@pytest.mark.parametrize("claims", [False, True])
def test_impostors_who_use_every_look_pass_within_the_stated_risk(claims):
    rng, risks, passed, attempts = np.random.default_rng(1), Risks(impostor_percent=10, stranger_percent=10), 0, 3000
    for _ in range(attempts):
        gate = Gate(risks, has_scanner=True)
        a, b, joint, quick, ball = -np.log10(rng.random((5, 20)))  # independent, which is the worst for a union
        if claims:
            gate.claim("0", 0)
        steps = [gate.judge_stride(look(*a), 0)]
        if steps[-1].answer == "retry":
            steps.append(gate.judge_stride(look(*b, joint=joint), 1))
        if steps[-1].answer == "retry":
            steps.append(gate.judge_scan(gate.begin_scan(2), look(*quick), 3, ball_is_left=True))
        if isinstance(steps[-1], Attempt):
            steps.append(gate.judge_scan(steps[-1], look(*ball), 4, ball_is_left=False))
        passed += steps[-1].answer == "accept"
    assert 0.05 < passed / attempts <= 0.1


rarities = st.lists(st.floats(0, 8), min_size=3, max_size=3)
moves = st.tuples(st.sampled_from(["claim", "stride", "scan", "flaw"]), st.floats(0, 10), rarities, rarities)


@given(st.lists(moves, max_size=12), st.lists(st.booleans(), min_size=3, max_size=3))
def test_whatever_came_before_the_capture_at_hand_must_itself_be_of_a_guest_with_a_pass(script, valid):
    risks, now_s = Risks(), 0
    gate = Gate(risks, has_scanner=True)
    for move, wait_s, alone, joint in script:
        now_s, seen = now_s + wait_s, look(*alone, joint=joint, valid=valid)
        if move == "claim":
            gate.claim(GUESTS[int(np.argmax(joint))], now_s)
            continue
        claim = gate.attempt(now_s).claim
        if move == "flaw":
            decision = gate.refuse_capture("gap", now_s)
        elif move == "scan":
            decision = gate.judge_scan(gate.begin_scan(now_s), seen, now_s, ball_is_left=False)
        else:
            decision = gate.judge_stride(seen, now_s)
        if decision.answer == "accept":
            index = GUESTS.index(decision.guest)
            assert move != "flaw" and valid[index]
            assert alone[index] >= min(risks.needed_among(sum(valid)), risks.needed_with_claim()) - 1e-4
        else:
            assert decision.guest in (None, claim)
