"""Asking the gate, and carrying out its answer: the journal first, and then the relay and the lights."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from solegate.access.gate import Gate
from solegate.access.happenings import Happening, Situation
from solegate.access.outcome import Decision, Outcome
from solegate.access.premises import Premises
from solegate.access.reasons import Reason
from solegate.broadcast import Broadcast
from solegate.entrance.outputs import Outputs
from solegate.mat.stride import Stride
from solegate.protocol.messages import Method, VerdictBody
from solegate.recognition.running import Recognition
from solegate.runtime.event_log import EventLog
from solegate.store.database import StoreFault
from solegate.store.store import Store

CLOSURES = {
    Reason.LOCKDOWN: "The site is locked down. End that with `solegate lockdown --off`.",
    Reason.DAMAGED_STORE: "The door stays shut, because its store is damaged.",
    Reason.UNSTORED_ORDER: "The door stays shut until it has stored an order that it heard. Check its disk.",
    Reason.UNREADABLE_RULES: "The door stays shut, because it cannot read the site's rules. Update it, and its tzdata.",
    Reason.CATCHING_UP: "This unit was restored, and may not know of every erasure. Connect it to the site's broker.",
}


class Doorkeeper:
    def __init__(
        self,
        gate: Gate,
        situation: Callable[[], Situation],
        door: Outputs,
        store: Store,
        event_log: EventLog,
        recognition: Recognition,
        record_visit: Callable[[Outcome, Premises], None],
    ) -> None:
        self._record_visit = record_visit
        self._gate, self._situation, self._door = gate, situation, door
        self._store, self._event_log, self._recognition = store, event_log, recognition
        # A guest whose feet let them in, and the strides of that attempt. All but the last may be another person's.
        self.admitted: Broadcast[[str, Sequence[Stride], Decision]] = Broadcast()

    def handle(self, happening: Happening, method: Method = "wristband", read_at: float | None = None) -> Outcome:
        """Decide, and carry that out. `method` and `read_at` are for a verdict, whose latency starts there."""
        situation = self._situation()
        outcome = self._gate.decide(happening, situation)
        latency_s = 0 if read_at is None else time.monotonic() - read_at
        if outcome.lets_out:  # before the journal, which may not be writable
            self._release(outcome)
        if outcome.decision or outcome.notices or outcome.keep or outcome.notes or outcome.pulses:
            try:
                self._carry_out(outcome, method, latency_s, situation)
            except StoreFault:  # also one that kept the transaction from beginning
                self._gate.forget_openings()
                raise
        if (decision := outcome.decision or outcome.accepted_earlier) and decision.guest and outcome.strides:
            self.admitted.send(decision.guest, cast("Sequence[Stride]", outcome.strides), decision)
        return outcome

    def _carry_out(self, outcome: Outcome, method: Method, latency_s: float, situation: Situation) -> None:
        store, decision = self._store, outcome.decision
        with store.transaction():
            if (outcome.unlock or outcome.pulses or (decision and decision.card)) and not outcome.lets_out:
                store.on_commit(partial(self._release, outcome))  # ahead of the journal's consequences, which publish
                store.on_rollback(self._gate.forget_openings)
            if outcome.light:
                store.on_commit(partial(self._door.signal, outcome.light))
            if decision:
                self._event_log.verdict(self._verdict(decision, method, latency_s), decision.guest)
            for notice in outcome.notices:
                self._event_log.event(notice.type, notice.guest, **notice.detail)
            for guest, stride in outcome.keep:
                assert isinstance(stride, Stride)
                store.observations.add(guest, situation.wall_s, stride.to_bytes())
            self._record_visit(outcome, situation.premises)

    def _release(self, outcome: Outcome) -> None:
        if outcome.unlock:
            self._door.unlock(outcome.unlock == "longer")
        if outcome.pulses:
            self._door.pulse(outcome.pulses)
        if outcome.decision and outcome.decision.card:
            self._door.report(outcome.decision.card)

    def _verdict(self, decision: Decision, method: Method, latency_s: float) -> VerdictBody:
        return VerdictBody(
            decision=decision.answer,
            reason=decision.reason,
            score=None if decision.score is None else round(decision.score, 3),
            rarity=None if decision.rarity is None else round(decision.rarity, 2),
            latency_ms=round(1000 * latency_s, 3),
            method=method,
            model=None if method == "wristband" else self._recognition.recognisers.version,
            wristband=decision.wristband,
            card=decision.card.number if decision.card else None,
        )
