"""Which attempt a capture belongs to: a claiming guest's, or that of whoever was last told to retry."""

import math
from dataclasses import replace

from solegate.access.backoff import Backoff
from solegate.access.feet import STRIDES
from solegate.access.happenings import Attempt
from solegate.access.outcome import Decision

CLAIM_S = 5  # for the crossing to begin
RETRY_S = 8
LONGEST_CROSSING_S = 30  # a claim that has lapsed may still be of someone who is on the mat


class Attempts:
    def __init__(self, tap_first: bool = False) -> None:
        self._tap_first = tap_first  # so a stride with no claim is never the next try of an earlier one
        self._claims: list[tuple[str, float]] = []  # each guest and when they claimed, oldest first
        self._retry, self._retry_since_s = Attempt(), -math.inf
        self._backoff = Backoff()

    def claim(self, guest: str, at_s: float) -> float:
        """Expect this guest. If their claims are backing off, return the seconds to wait instead."""
        if wait_s := self._backoff.wait_s(guest, at_s):
            return wait_s
        self._claims = [claim for claim in self._claims if at_s - claim[1] < LONGEST_CROSSING_S]
        self._claims.append((guest, at_s))
        return 0

    def of_stride(self, began_s: float, on_lane: bool = False) -> Attempt:
        """The attempt that a crossing belongs to. A claim applies only to one that began after it."""
        if claims := self._claims_at(began_s):
            return Attempt(tuple(claims))
        if self._tap_first:
            return Attempt()
        if on_lane and began_s < self._retry_since_s:  # the two were on the lane at once, so this is someone else
            return Attempt()
        retry = self._retry_at(began_s)
        return retry if retry.looks < STRIDES else Attempt()

    def take_for_scan(self, at_s: float) -> Attempt:
        """Move the latest try to the scanner, which leaves the mat free for the next person."""
        claims = self._claims_at(at_s)
        if claims and claims[latest := max(claims, key=claims.__getitem__)] >= self._retry_since_s:
            self._drop_claims(latest, at_s)
            return Attempt((latest,))
        retry = self._retry_at(at_s)
        self.end_retry()
        return retry

    def note_stride(self, attempt: Attempt, decision: Decision, going_on: Attempt, ended_s: float) -> None:
        """Use up one claim, and remember a `retry`. It is the claim that the stride matched, or else the oldest."""
        spent = (decision.guest,) if decision.guest and decision.guest in attempt.claims else attempt.claims[:1]
        for guest in spent:
            self._drop_claims(guest, ended_s)
        self.note_look(replace(attempt, claims=spent), decision, ended_s)
        self.end_retry()
        if decision.answer == "retry":
            self._retry, self._retry_since_s = replace(going_on, claims=spent), ended_s

    def note_look(self, attempt: Attempt, decision: Decision, at_s: float) -> None:
        """Count a claim that failed towards its back-off, once in an attempt."""
        if decision.answer == "accept" and decision.guest:
            self._backoff.succeed(decision.guest)
        elif attempt.claimant and not attempt.looks:
            self._backoff.fail(attempt.claimant, at_s)

    def end_retry(self) -> None:
        self._retry, self._retry_since_s = Attempt(), -math.inf

    def forget_probe(self) -> None:
        self._retry = replace(self._retry, probe=None)

    def _claims_at(self, at_s: float) -> dict[str, float]:
        return {guest: since_s for guest, since_s in self._claims if since_s <= at_s <= since_s + CLAIM_S}

    def _retry_at(self, at_s: float) -> Attempt:
        return self._retry if at_s <= self._retry_since_s + RETRY_S else Attempt()

    def _drop_claims(self, guest: str, up_to_s: float) -> None:
        self._claims = [(other, since_s) for other, since_s in self._claims if other != guest or since_s > up_to_s]
