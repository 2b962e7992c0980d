"""From a crossing of the mats to the gate."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from solegate.access.happenings import HalfWalk, Look, RestOfWalk, Walk
from solegate.access.outcome import Outcome
from solegate.access.premises import Premises
from solegate.access.reasons import Reason
from solegate.arrays import Floats, Indices, Mask
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.errors import PoorCapture
from solegate.evidence import Evidence
from solegate.mat.crossing import Crossing
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate.models.mat import MatModel
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.looks import look_at_stride
from solegate.recognition.running import Recognition
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.store.guests import Guests

USUAL_STRIDES = 5


@dataclass(frozen=True)
class WalkJudge:
    recognition: Recognition
    doorkeeper: Doorkeeper
    clock: Clock
    stored: Guests
    event_log: EventLog
    door: str
    premises: Callable[[], Premises]
    replays: bool  # and so nobody is kept waiting
    claims_on: Callable[[float], Sequence[str]] | None = None  # at a door that compares a stride with nobody else

    def on_crossing(self, crossing: Crossing, read_at: float) -> None:
        self.submit(self.look_at(crossing, read_at, crossing.began_s), crossing.stride, read_at)

    def look_at(self, crossing: Crossing, read_at: float, walk_began_s: float, admitted: str | None = None) -> Walk:
        """Compare a crossing's stride with the gallery. Those who leave a zone meet only the guests inside.

        `admitted` is the guest whom the walk's first pair let in, which used up their claim.
        """
        leaving, stride = crossing.direction == "out", crossing.stride
        look, flaw = None, crossing.flaw
        try:
            look = self._compare(stride, leaving, walk_began_s, admitted)
        except PoorCapture as poor:
            flaw = poor.reason
        return Walk(
            began_s=crossing.began_s,
            ended_s=crossing.ended_s,
            look=look,
            flaw=Reason(flaw) if flaw else None,
            stride=stride,
            people=crossing.people,
            leaving=leaving,
            waited_s=0 if self.replays else time.monotonic() - read_at,
        )

    def submit(self, walk: Walk | HalfWalk | RestOfWalk, stride: object, read_at: float) -> Outcome:
        """Hand a walk to the gate. If that lets a guest in, their stride is weighed."""
        model = self._model
        outcome = self.doorkeeper.handle(walk, model.method if model else "stride", read_at)
        if isinstance(stride, Stride) and outcome.accepts and outcome.decision and outcome.decision.guest:
            self._report_extra_weight(outcome.decision.guest, stride)
        return outcome

    @property
    def _model(self) -> MatModel | None:
        return self.recognition.recognisers.mat if "mat" in self.recognition.keepers else None

    def _compare(self, stride: Stride | None, is_backwards: bool, began_s: float, admitted: str | None) -> Look | None:
        if (model := self._model) is None or stride is None:
            return None
        gallery, premises, now_s = self.recognition.keepers["mat"].gallery, self.premises(), self.clock.now_s()
        join = premises.layout.joins.get(self.door)
        is_leaver = join is not None and join.is_way_out != is_backwards
        if self.claims_on:
            claims = [admitted] if admitted else self.claims_on(began_s)
            keys = [] if is_leaver or is_backwards else [key for key in claims if key in gallery]
            valid = gallery.valid_among(keys, now_s)
            return _look_among(model, model.describe(stride), gallery, keys, valid, now_s) if keys else None
        if is_leaver:
            facing_in = stride.turned() if is_backwards else stride
            return _look_at_leaver(model, model.describe(facing_in), gallery, premises, now_s)
        return None if is_backwards else look_at_stride(model, model.describe(stride), gallery, now_s)

    def _report_extra_weight(self, guest: str, stride: Stride) -> None:
        """Send `carrying` if the guest is much heavier than when enrolled. A carried child has no stride of its own."""
        usual = [Stride.from_bytes(enrolled) for enrolled in self.stored.captures(guest, "mat")[-USUAL_STRIDES:]]
        if is_laden(stride, usual):
            self.event_log.event("carrying", guest)


def _look_at_leaver(
    model: MatModel, probe: Floats, gallery: CalibratedGallery, premises: Premises, now_s: float
) -> Look | None:
    """Compare a stride with the guests who are inside, whatever their passes. Only they are `valid`.

    While an entrance is unheard, anyone whose pass holds may have come in by it, and is compared too.
    """
    inside = premises.presence.inside
    keys = [key for key in inside if key in gallery]
    known = len(keys)
    if (since_s := premises.entries_known_until_s()) < math.inf:
        may_have_come = np.flatnonzero(gallery.valid(now_s) | gallery.valid(since_s))
        keys += [key for row in may_have_come.tolist() if (key := gallery.keys[row]) not in inside]
    return _look_among(model, probe, gallery, keys, np.arange(len(keys)) < known, now_s) if keys else None


def _look_among(
    model: MatModel, probe: Floats, gallery: CalibratedGallery, keys: Sequence[str], valid: Mask, now_s: float
) -> Look:
    rows = gallery.rows_of(keys)

    def with_earlier(earlier: Floats, near: Indices) -> Floats:
        together = model.compare([earlier, probe], gallery.templates[rows[near]])
        return gallery.correct(together.rarity, now_s, captures=2, rows=rows[near])

    found = model.compare([probe], gallery.templates[rows])
    evidence = Evidence(found.score, gallery.correct(found.rarity, now_s, rows=rows))
    return Look(keys, valid, evidence, probe, with_earlier)
