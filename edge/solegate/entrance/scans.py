"""A scan from start to verdict. The scanner and the matchers work beside the loop, so the mat is never held up."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from solegate.access.values import Attempt, Decision, Look
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Evidence
from solegate.models.sole import SoleModel
from solegate.recognition.gallery import Gallery, Snapshot
from solegate.recognition.recognisers import pack_soles
from solegate.runtime.clock import Clock
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.sole.scan import Scan
from solegate.sole.scanner import ScannerFault
from solegate.sole.settings import Area
from solegate.sole.sole import Sole
from solegate.sole.soles import ball_area, find_soles, with_ball


class Flatbed(Protocol):
    def check(self) -> str: ...
    def quick(self) -> Scan: ...
    def fine(self, area: Area) -> Scan: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Scanned:
    soles: list[Sole]
    read_at: float


class Scans:
    """The scanner, for one job at a time."""

    def __init__(self, scanner: Flatbed, sees_ridges: bool, loop: Loop, faults: Faults) -> None:
        self.busy = self.checked = False
        self.sees_ridges = sees_ridges  # its fine scan shows more than its quick one
        self._scanner, self._loop, self._faults = scanner, loop, faults

    def check(self) -> None:
        self._loop.run_in_worker("scanner", self._scanner.check, self.note_fault)

    def note_fault(self, outcome: Future[Any]) -> None:
        fault = outcome.exception()
        self.checked = True
        self._faults.note("scanner", str(fault) if isinstance(fault, ScannerFault) else None)

    def take(self) -> None:
        if self.busy:
            raise SolegateError("A scan is under way. Wait for it to end.")
        self.busy = True

    def quick(self) -> Scanned:
        scan = self._scanner.quick()
        read_at = time.monotonic()
        return Scanned(find_soles(scan), read_at)

    def ball(self, soles: list[Sole]) -> Scanned:
        area = ball_area(soles)
        scan = self._scanner.fine(area)
        read_at = time.monotonic()
        return Scanned(with_ball(soles, scan, area), read_at)

    def for_enrolment(self, then: Callable[[Future[bytes]], None]) -> None:
        def scan() -> bytes:
            soles = self.quick().soles
            return pack_soles(self.ball(soles).soles if self.sees_ridges else soles)

        def done(outcome: Future[bytes]) -> None:
            self.busy = False
            self.note_fault(outcome)
            then(outcome)

        self.take()
        self._loop.run_in_worker("scanner", scan, done)


class ScanJudge:
    def __init__(
        self, scans: Scans, model: SoleModel, gallery: Gallery, doorkeeper: Doorkeeper, clock: Clock, loop: Loop
    ) -> None:
        self._scans, self._model, self._gallery = scans, model, gallery
        self._doorkeeper, self._clock, self._loop = doorkeeper, clock, loop

    def start(self) -> None:
        self._scans.take()
        self._doorkeeper.door.signal("busy")
        attempt = self._doorkeeper.gate.begin_scan(self._doorkeeper.now_s())
        self._look(attempt, self._scans.quick, ball_is_left=self._scans.sees_ridges and self._model.reads_ridges)

    def _look(self, attempt: Attempt, scan: Callable[[], Scanned], ball_is_left: bool) -> None:
        guests = self._gallery.snapshot()
        search = partial(self._search, scan, guests, attempt.claim)
        self._loop.run_in_worker("scanner", search, partial(self._judge, attempt, guests, ball_is_left))

    def _search(self, scan: Callable[[], Scanned], guests: Snapshot, claim: str | None) -> tuple[Scanned, Evidence]:
        scanned = scan()
        claimed = guests.keys.index(claim) if claim and claim in guests.keys else None
        return scanned, self._model.search(self._model.describe(scanned.soles), list(guests.templates), claimed)

    def _judge(
        self, attempt: Attempt, guests: Snapshot, ball_is_left: bool, outcome: Future[tuple[Scanned, Evidence]]
    ) -> None:
        keeper, now_s, read_at = self._doorkeeper, self._doorkeeper.now_s(), time.monotonic()
        self._scans.note_fault(outcome)
        try:
            scanned, evidence = outcome.result()
        except (PoorCapture, ScannerFault) as failure:
            reason = failure.reason if isinstance(failure, PoorCapture) else "scanner_fault"
            decision = Decision("retry", reason, attempt.claim)
        else:
            look = Look(guests.keys, self._gallery.valid_among(guests.keys, self._clock.now_s()), evidence)
            judged = keeper.gate.judge_scan(attempt, look, now_s, ball_is_left)
            if isinstance(judged, Attempt):
                self._look(judged, partial(self._scans.ball, scanned.soles), ball_is_left=False)
                return
            decision, read_at = judged, scanned.read_at
        self._scans.busy = False
        keeper.conclude(decision, "scan", time.monotonic() - read_at, now_s)
