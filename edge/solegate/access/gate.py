"""One attempt at a time: at most two strides and a scan, close together, on one budget of risk."""

from dataclasses import replace

import numpy as np

from solegate.access.backoff import Backoff
from solegate.access.matching import check_claim, find_match, join_independent, with_earlier
from solegate.access.risk import Risks
from solegate.access.values import Answer, Attempt, Decision, Look
from solegate.arrays import Floats

CLAIM_S = 5
LAPSE_S = 8
STRIDES = 2
LEADS = 32  # guests whose stride evidence is kept for a scan; for the rest it counts as nothing
BALL_RARITY = 1.0  # a quick scan that nobody matches this well is not worth a second, slow one


class Gate:
    def __init__(self, risks: Risks, has_scanner: bool = False) -> None:
        self._risks, self._has_scanner = risks, has_scanner
        self._attempt = Attempt()
        self._backoff = Backoff()

    def claim(self, guest: str, now_s: float) -> float:
        """Begin an attempt in this guest's name. If their claims are backing off, return the seconds to wait."""
        wait_s = self._backoff.wait_s(guest, now_s)
        self._attempt = Attempt() if wait_s else Attempt(guest, lapses_s=now_s + CLAIM_S)
        return wait_s

    def attempt(self, now_s: float) -> Attempt:
        return self._attempt if now_s <= self._attempt.lapses_s else Attempt()

    def forget(self) -> None:
        """The person in front of the door is no longer the one who began the attempt."""
        self._attempt = Attempt()

    def judge_stride(self, look: Look, now_s: float) -> Decision:
        attempt = self.attempt(now_s)
        if attempt.looks >= STRIDES:
            attempt = Attempt()
        alone = look.evidence.rarity
        joint = look.joint.rarity if look.joint else alone
        rarity = with_earlier(alone, joint, self._risks) if attempt.looks else alone
        more = attempt.looks + 1 < STRIDES or self._has_scanner
        decision = self._decide(attempt, look, rarity, "retry" if more else "deny", now_s)
        self._attempt = Attempt()
        if decision.answer == "retry":
            self._attempt = Attempt(attempt.claim, attempt.looks + 1, _leads(look, joint), now_s + LAPSE_S)
        return decision

    def refuse_capture(self, flaw: str, now_s: float) -> Decision:
        """A bad capture spends none of the risk, and does not prolong the attempt."""
        return Decision("retry", flaw, self.attempt(now_s).claim)

    def begin_scan(self, now_s: float) -> Attempt:
        """The attempt moves to the scanner for as long as the scan takes, and the mat is free for the next person."""
        attempt = self.attempt(now_s)
        self.forget()
        return attempt

    def judge_scan(self, attempt: Attempt, look: Look, now_s: float, ball_is_left: bool) -> Decision | Attempt:
        """A decision, or the attempt to go on with if the ball should be scanned first."""
        rarity = look.evidence.rarity
        if attempt.leads:
            strides = np.array([attempt.leads.get(guest, 0) for guest in look.guests], np.float32)
            rarity = with_earlier(rarity, join_independent(strides, rarity), self._risks)
        decision = self._decide(attempt, look, rarity, "retry", now_s)
        if decision.answer != "retry":
            return decision
        if ball_is_left and (decision.rarity or 0) >= BALL_RARITY:
            return replace(attempt, looks=attempt.looks + 1)
        return replace(decision, answer="deny")

    def _decide(self, attempt: Attempt, look: Look, rarity: Floats, otherwise: Answer, now_s: float) -> Decision:
        claim, guests = attempt.claim, int(np.count_nonzero(look.valid))
        if claim:
            index = look.guests.index(claim) if claim in look.guests else None
            match = check_claim(rarity, index, self._risks, guests, attempt.looks)
        else:
            index = int(rarity.argmax()) if len(rarity) else None
            match = find_match(rarity, self._risks, guests, attempt.looks)
        if match:
            index = match.index
        figures = (None, None) if index is None else (float(look.evidence.score[index]), float(rarity[index]))
        if not match or match.ambiguous:
            if claim and not attempt.looks:
                self._backoff.fail(claim, now_s)
            return Decision(otherwise, "ambiguous" if match else "no_match", claim, *figures)
        if not look.valid[match.index]:
            return Decision("deny", "no_pass", claim, *figures)
        guest = look.guests[match.index]
        self._backoff.succeed(guest)
        return Decision("accept", "verified" if guest == claim else "identified", guest, *figures)


def _leads(look: Look, rarity: Floats) -> dict[str, float]:
    best = np.argpartition(-rarity, LEADS)[:LEADS] if len(rarity) > LEADS else np.arange(len(rarity))
    return {look.guests[index]: float(rarity[index]) for index in best}
