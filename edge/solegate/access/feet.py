"""From one look at a person's feet to a decision."""

from dataclasses import dataclass

import numpy as np

from solegate.access.happenings import Attempt, Look, Situation
from solegate.access.matching import (
    AFTER_A_TAP,
    alone_or_together,
    both_pairs,
    find_match,
    first_pair_alone,
    join_independent,
    two_strides,
)
from solegate.access.outcome import Answer, Decision
from solegate.access.reasons import Reason
from solegate.access.risk import Risks
from solegate.arrays import Floats

STRIDES = 2  # in one attempt. On a lane they are whole walks.
LEADS = 32  # guests whose stride evidence is kept for a scan; for the rest it counts as nothing
BALL_RARITY = 1.0  # a quick scan that nobody matches this well is not worth a second, slow one


@dataclass(frozen=True)
class FeetJudge:
    door: str
    risks: Risks
    has_scanner: bool

    def judge_first_pair(self, look: Look, attempt: Attempt, situation: Situation) -> Decision:
        """Decide on the first stride of a lane, with the second still to come."""
        return self._decide(look, first_pair_alone(look.evidence.rarity), attempt, situation, "retry")

    def judge_stride(
        self, look: Look, attempt: Attempt, situation: Situation, first_pair: Look | None = None
    ) -> tuple[Decision, Attempt]:
        """The decision, and the attempt to go on with after a `retry`. `first_pair` is of the same walk, on a lane."""
        alone = look.evidence.rarity
        joint = two_strides(look, first_pair.probe if first_pair else attempt.probe, self.risks)
        if first_pair:
            rarity = both_pairs(alone, joint, self.risks)
        else:
            rarity = alone_or_together(alone, joint, self.risks) if attempt.looks else alone
        has_more = attempt.looks + 1 < STRIDES or self.has_scanner
        decision = self._decide(look, rarity, attempt, situation, "retry" if has_more else "deny")
        leads = _leads(look, joint) if decision.answer == "retry" else {}
        return decision, Attempt(attempt.claims, attempt.looks + 1, leads, look.probe)

    def judge_scan(self, look: Look, attempt: Attempt, situation: Situation, ball_is_left: bool) -> Decision:
        """Decide on a scan. `retry` means that the ball should be scanned first."""
        rarity = look.evidence.rarity
        if attempt.leads:
            strides = np.array([attempt.leads.get(guest, 0) for guest in look.guests], np.float32)
            rarity = alone_or_together(rarity, join_independent(strides, rarity), self.risks)
        ball_may_help = ball_is_left and bool((rarity[look.valid] >= BALL_RARITY).any())
        return self._decide(look, rarity, attempt, situation, "retry" if ball_may_help else "deny")

    def after_a_tap(self, decision: Decision, look: Look, attempt: Attempt) -> Decision:
        """Take back a bare identification of someone who is far more likely the guest who has just tapped."""
        needed = self.risks.needed_among(int(np.count_nonzero(look.valid)), attempt.looks) + AFTER_A_TAP
        if decision.reason == Reason.IDENTIFIED and (decision.rarity or 0) < needed:
            return Decision("retry", Reason.NO_MATCH, attempt.claimant, decision.score, decision.rarity)
        return decision

    def is_of(self, look: Look, guest: str) -> bool:
        """Whether the capture would by itself pass on that guest's claim."""
        if guest not in look.guests:
            return False
        return bool(look.evidence.rarity[look.guests.index(guest)] >= self.risks.needed_with_claim())

    def _decide(self, look: Look, rarity: Floats, attempt: Attempt, situation: Situation, unsure: Answer) -> Decision:
        def at(row: int | None, answer: Answer, reason: Reason, guest: str | None) -> Decision:
            figures = () if row is None else (float(look.evidence.score[row]), float(rarity[row]))
            return Decision(answer, reason, guest, *figures)

        claimed = [look.guests.index(claim) for claim in attempt.claims if claim in look.guests]
        match = find_match(rarity, look.valid, claimed, self.risks, attempt)
        if match and match.ambiguous:
            return at(match.index, unsure, Reason.AMBIGUOUS, attempt.claimant)
        if not match and not look.valid.all():
            # Yesterday's record of a guest's feet must not cost them the second try on today's ticket.
            may_yet_pass = unsure == "retry" and (rarity[look.valid] >= self.risks.needed_with_claim()).any()
            if not may_yet_pass:  # those with no valid pass are named only as surely as if they all had one
                match = find_match(rarity, np.ones_like(look.valid), claimed, self.risks, attempt)
        if match and (guest := situation.guests.guest(look.guests[match.index])):
            if reason := situation.why_not(guest, self.door):
                return at(match.index, "deny", reason, attempt.claimant if match.ambiguous else guest.key)
            if look.valid[match.index] and not match.ambiguous:
                how = Reason.VERIFIED if guest.key in attempt.claims else Reason.IDENTIFIED
                return at(match.index, "accept", how, guest.key)
        rows = np.array(claimed, np.intp) if attempt.claims else np.flatnonzero(look.valid)
        closest = int(rows[rarity[rows].argmax()]) if len(rows) else None
        return at(closest, unsure, Reason.NO_MATCH, attempt.claimant)


def _leads(look: Look, rarity: Floats) -> dict[str, float]:
    best = np.argpartition(-rarity, LEADS)[:LEADS] if len(rarity) > LEADS else np.arange(len(rarity))
    return {look.guests[index]: float(rarity[index]) for index in best}
