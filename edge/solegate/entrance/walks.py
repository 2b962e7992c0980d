"""From a crossing of the mats to the gate."""

import time
from dataclasses import dataclass

from solegate.access.happenings import Look, Walk
from solegate.access.reasons import Reason
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.errors import PoorCapture
from solegate.mat.crossing import Crossing
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate.models.mat import MatModel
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
    replays: bool  # and so nobody is kept waiting

    def on_crossing(self, crossing: Crossing, read_at: float) -> None:
        """Compare a stride and hand it to the gate. Those who leave are compared with nobody."""
        leaving, stride = crossing.direction == "out", crossing.stride
        look, flaw = None, crossing.flaw
        try:
            look = None if leaving else self._look_at(stride)
        except PoorCapture as poor:
            flaw = poor.reason
        walk = Walk(
            began_s=crossing.began_s,
            ended_s=crossing.ended_s,
            look=look,
            flaw=Reason(flaw) if flaw else None,
            stride=stride,
            people=crossing.people,
            leaving=leaving,
            waited_s=0 if self.replays else time.monotonic() - read_at,
        )
        model = self._model
        decision = self.doorkeeper.handle(walk, model.method if model else "stride", read_at).decision
        if stride and decision and decision.answer == "accept" and decision.guest:
            self._report_extra_weight(decision.guest, stride)

    @property
    def _model(self) -> MatModel | None:
        return self.recognition.recognisers.mat if "mat" in self.recognition.keepers else None

    def _look_at(self, stride: Stride | None) -> Look | None:
        if (model := self._model) is None or stride is None:
            return None
        gallery = self.recognition.keepers["mat"].gallery
        return look_at_stride(model, model.describe(stride), gallery, self.clock.now_s())

    def _report_extra_weight(self, guest: str, stride: Stride) -> None:
        """Send `carrying` if the guest is much heavier than when enrolled. A carried child has no stride of its own."""
        usual = [Stride.from_bytes(enrolled) for enrolled in self.stored.captures(guest, "mat")[-USUAL_STRIDES:]]
        if is_laden(stride, usual):
            self.event_log.event("carrying", guest)
