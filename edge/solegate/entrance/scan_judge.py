"""A scan from start to verdict. The scanner and the matchers run in a worker, so the mat is never held up."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from solegate.access.happenings import Attempt, ScanBegun, ScanEnded
from solegate.access.outcome import Refusal
from solegate.access.reasons import Reason
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.outputs import Outputs
from solegate.entrance.scans import Scanned, Scans
from solegate.errors import PoorCapture
from solegate.evidence import Evidence
from solegate.recognition.gallery import Snapshot
from solegate.recognition.looks import look_at_scan, search_soles
from solegate.recognition.running import Recognition
from solegate.runtime.clock import Clock
from solegate.runtime.loop import Loop
from solegate.sole.scanner import ScannerFault


@dataclass(frozen=True)
class ScanJudge:
    scans: Scans
    recognition: Recognition
    doorkeeper: Doorkeeper
    door: Outputs
    door_time: DoorTime
    clock: Clock
    loop: Loop

    @property
    def is_busy(self) -> bool:
        return self.scans.busy

    @property
    def has_model(self) -> bool:
        return "sole" in self.recognition.keepers

    def start(self) -> Refusal | None:
        self.scans.check_free()
        outcome = self.doorkeeper.handle(ScanBegun(self.door_time.now_s()))
        if outcome.scan:
            self.door.signal("busy")
            reads_ridges = self.recognition.recognisers.sole.reads_ridges
            self._look(outcome.scan, self.scans.quick, self.scans.sees_ridges and reads_ridges)
        return outcome.refusal

    def _look(self, attempt: Attempt, scan: Callable[[], Scanned], ball_is_left: bool) -> None:
        model, gallery = self.recognition.recognisers.sole, self.recognition.keepers["sole"].gallery
        guests, valid = gallery.snapshot(), gallery.valid(self.clock.now_s())

        def search() -> tuple[Scanned, Evidence]:
            scanned = scan()
            return scanned, search_soles(model, model.describe(scanned.soles), guests, valid, attempt.claims)

        self.scans.take()
        self.loop.run_in_worker("scanner", search, partial(self._judge, attempt, guests, ball_is_left))

    def _judge(
        self, attempt: Attempt, guests: Snapshot, ball_is_left: bool, searched: Future[tuple[Scanned, Evidence]]
    ) -> None:
        now_s = self.door_time.now_s()
        self.scans.release(searched)
        try:
            scanned, evidence = searched.result()
        except (PoorCapture, ScannerFault) as failure:
            flaw = Reason(failure.reason) if isinstance(failure, PoorCapture) else Reason.SCANNER_FAULT
            self.doorkeeper.handle(ScanEnded(now_s, attempt, flaw=flaw), "scan", time.monotonic())
            return
        if not self.has_model:  # it was switched during the scan
            self.doorkeeper.handle(ScanEnded(now_s, attempt, flaw=Reason.NO_MODEL), "scan", scanned.read_at)
            return
        gallery = self.recognition.keepers["sole"].gallery
        look = look_at_scan(evidence, guests.keys, gallery, self.clock.now_s())
        outcome = self.doorkeeper.handle(ScanEnded(now_s, attempt, look, None, ball_is_left), "scan", scanned.read_at)
        if outcome.scan:
            self._look(outcome.scan, partial(self.scans.ball, scanned.soles), ball_is_left=False)
