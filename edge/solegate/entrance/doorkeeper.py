"""From what happens at the door to verdicts, and from verdicts to the relay."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from solegate.access.gate import Gate
from solegate.access.opening import Opening
from solegate.access.values import Decision, Look
from solegate.arrays import Floats
from solegate.config import Config
from solegate.door.lights import Signal
from solegate.door.settings import DoorSettings
from solegate.entrance.matwatch import STALE_S
from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Evidence
from solegate.mat.crossing import Crossing
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate.protocol.messages import Method, VerdictBody
from solegate.recognition.recognisers import Recognisers
from solegate.roster.record import Record
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.site.writer import RosterWriter
from solegate.store.store import Store

REFUSALS = {
    "reception": "This unit is a reception, and opens nothing. Name a door.",
    "lockdown": "The site is locked down. End that with `solegate lockdown --off`.",
    "damaged_store": "The door stays shut, because its store is damaged.",
    "catching_up": "This unit was restored, and may not know of every erasure. Connect it to the site's broker.",
}


class Actuator(Protocol):
    fault: str | None

    def unlock(self, longer: bool = False) -> None: ...
    def signal(self, signal: Signal) -> None: ...


class NoDoor:
    """With no [door] section, the verdicts are all there is."""

    fault: str | None = None

    def unlock(self, longer: bool = False) -> None: ...
    def signal(self, signal: Signal) -> None: ...


class Doorkeeper:
    def __init__(
        self,
        config: Config,
        store: Store,
        writer: RosterWriter,
        recognisers: Recognisers,
        event_log: EventLog,
        clock: Clock,
    ) -> None:
        self.door: Actuator = NoDoor()
        self.now_s: Callable[[], float] = time.monotonic  # the gate's clock; in a replay it follows the samples
        self.gate = Gate(config.risk, has_scanner=recognisers.sole is not None)
        self._config, self._store, self._writer, self._roster = config, store, writer, writer.roster
        self._recognisers, self._event_log, self._clock = recognisers, event_log, clock
        self._times = config.door or DoorSettings()
        self._opening = Opening()
        self._first_stride: Floats | None = None
        observe = config.privacy.observe
        self._observes = recognisers.mat is None if observe is None else observe

    @property
    def refusal(self) -> str | None:
        """Why nobody may come in."""
        if self._config.role == "reception":
            return "reception"
        if self._store.database.damage:  # an erasure or a lockdown might not get through to us
            return "damaged_store"
        if self._writer.locked_down:
            return "lockdown"
        # An old copy may hold a guest who has been erased since.
        return "catching_up" if self._writer.restored and self._config.shares_roster else None

    def check_not_refusing(self) -> None:
        if refusal := self.refusal:
            raise SolegateError(REFUSALS[refusal])

    def on_crossing(self, crossing: Crossing, read_at: float) -> None:
        now_s = crossing.ended_s if self._config.replays else read_at
        if crossing.direction == "out":
            self._event_log.event("exit", people=crossing.people, flaw=crossing.flaw)
        elif crossing.on_foot:
            decision = self._judge(crossing, now_s)
            self._on_entering(crossing, decision, time.monotonic() - read_at, now_s)
        else:
            with self._store.transaction():
                self._event_log.event("crossing", flaw=crossing.flaw)
                self._is_covered(crossing, now_s)

    def on_tap(self, wristband: str, read_at: float) -> None:
        """A wristband is a claim for a guest whom this door can recognise, and a key for any other."""
        wearers = self._roster.wearers(wristband)
        guest = wearers[0] if len(wearers) == 1 else None
        if time.monotonic() - read_at > STALE_S:
            decision = Decision("retry", "stale")
        elif guest is None:
            decision = Decision("deny", "ambiguous" if wearers else "unknown_wristband")
        elif guest["wristband"]["blocked"]:
            decision = Decision("deny", "blocked_wristband", guest.key)
        elif any(guest[modality] for modality in self._writer.keepers):
            self.claim(guest)
            return
        elif guest.pass_.holds(self._config.name, self._clock.now_s()):
            decision = Decision("accept", "wristband", guest.key)
        else:
            decision = Decision("deny", "no_pass", guest.key)
        self.gate.forget()
        self.conclude(decision, "wristband", time.monotonic() - read_at, self.now_s())

    def claim(self, guest: Record) -> float:
        """The seconds to wait, if this guest's claims have failed too often."""
        if wait_s := self.gate.claim(guest.key, self.now_s()):
            self._event_log.event("claim_refused", guest.key, wait_s=round(wait_s))
            self.door.signal("deny")
        return wait_s

    def open(self, people: int, longer: bool, now_s: float, cause: str, guest: str | None = None) -> None:
        """`people` have yet to cross the mat. The door opens only once the journal has it."""
        seconds = self._times.longer_open_s if longer else self._times.open_s
        self._store.on_commit(partial(self.door.unlock, longer))
        self._store.on_commit(partial(self._opening.open, now_s, seconds, people, guest, cause == "wristband"))
        self._event_log.event("door_opened", guest, cause=cause)

    def conclude(self, decision: Decision, method: Method, latency_s: float, now_s: float) -> None:
        by_feet = method != "wristband"
        if refusal := self.refusal:
            decision = self._refused(decision, refusal)
        elif by_feet and self._recognisers.simulated and self._config.has_real_sensors:
            decision = self._refused(decision, "simulated_model")
        verdict = VerdictBody(
            decision=decision.answer,
            reason=decision.reason,
            score=None if decision.score is None else round(decision.score, 3),
            rarity=None if decision.rarity is None else round(decision.rarity, 2),
            latency_ms=round(1000 * latency_s, 3),
            method=method,
            model=self._recognisers.version if by_feet else None,
        )
        with self._store.transaction():
            self._event_log.verdict(verdict, decision.guest)
            if decision.answer == "accept" and (guest := self._roster.guest(decision.guest)):
                allowed = guest.pass_
                people = allowed.companions + (not by_feet)  # the reader stands before the mat
                self.open(people, allowed.longer or allowed.companions > 0, now_s, decision.reason, guest.key)
            if decision.reason != "covered":
                self._store.on_commit(partial(self.door.signal, decision.answer))

    def _on_entering(self, crossing: Crossing, decision: Decision, latency_s: float, now_s: float) -> None:
        model, stride = self._recognisers.mat, crossing.stride
        walker = decision.guest if decision.reason == "verified" else None
        with self._store.transaction():
            if decision.answer != "accept" and self._is_covered(crossing, now_s):
                self.gate.forget()
                decision, walker = Decision("deny", "covered"), self._opening.walker
            self.conclude(decision, model.method if model else "stride", latency_s, now_s)
            guest = self._roster.guest(walker)
            if self._observes and stride and guest and guest.consents_to("training"):
                self._store.observations.add(guest.key, self._clock.now_s(), stride.to_bytes())
        if stride and decision.answer == "accept" and decision.guest and not self.refusal:
            self._weigh(decision.guest, stride)

    def _weigh(self, guest: str, stride: Stride) -> None:
        """A carried child crosses with no stride of its own."""
        if is_laden(stride, [Stride.from_bytes(usual) for usual in self._store.guests.captures(guest, "mat")[-5:]]):
            self._event_log.event("carrying", guest)

    def _judge(self, crossing: Crossing, now_s: float) -> Decision:
        model = self._recognisers.mat
        if model is None:
            return Decision("retry" if self._recognisers.sole else "deny", "no_model", self.gate.attempt(now_s).claim)
        if crossing.stride is None:
            return self.gate.refuse_capture(crossing.flaw or "poor", now_s)
        try:
            probe = model.describe(crossing.stride)
        except PoorCapture as poor:
            return self.gate.refuse_capture(poor.reason, now_s)
        gallery = self._writer.keepers["mat"].gallery
        alone, joint = model.compare([probe], gallery.templates), None
        if self._first_stride is not None and self.gate.attempt(now_s).looks == 1:
            # The first stride counts only for the few guests as whom this one could pass on a claim.
            near = np.flatnonzero(alone.rarity >= self._config.risk.needed_with_claim())
            joint = Evidence(alone.score, alone.rarity.copy())
            joint.rarity[near] = model.compare([self._first_stride, probe], gallery.templates[near]).rarity
        self._first_stride = probe
        return self.gate.judge_stride(Look(gallery.keys, gallery.valid(self._clock.now_s()), alone, joint), now_s)

    def _is_covered(self, crossing: Crossing, now_s: float) -> bool:
        """Whether the door already stands open for these people. If it stands open for others, they are tailgating."""
        if not self._opening.is_open(now_s):
            return False
        if excess := self._opening.cross(crossing.people):
            self._event_log.event("tailgate", self._opening.guest, people=excess)
        return not excess

    def _refused(self, decision: Decision, reason: str) -> Decision:
        guest = None if decision.reason == "identified" else decision.guest
        return replace(decision, answer="deny", reason=reason, guest=guest)
