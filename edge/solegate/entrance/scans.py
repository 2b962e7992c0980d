"""The unit's scanner, which a worker drives for one job at a time."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from solegate.errors import ErrorCode, Refused
from solegate.recognition.recognisers import pack_soles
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
    def __init__(self, scanner: Flatbed, sees_ridges: bool, loop: Loop, faults: Faults) -> None:
        self.busy = self.checked = False
        self.sees_ridges = sees_ridges  # its fine scan shows more than its quick one
        self._scanner, self._loop, self._faults = scanner, loop, faults

    def check(self) -> None:
        self._loop.run_in_worker("scanner", self._scanner.check, self._note_fault)

    def check_if_faulty(self) -> None:
        if "scanner" in self._faults and not self.busy:
            self.check()

    def release(self, outcome: Future[Any]) -> None:
        self.busy = False
        self._note_fault(outcome)

    def _note_fault(self, outcome: Future[Any]) -> None:
        fault = outcome.exception()
        self.checked = True
        self._faults.note("scanner", str(fault) if isinstance(fault, ScannerFault) else None)

    def check_free(self) -> None:
        if self.busy:
            raise Refused(ErrorCode.BUSY, "A scan is under way. Wait for it to end.")

    def take(self) -> None:
        self.check_free()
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
            self.release(outcome)
            then(outcome)

        self.take()
        self._loop.run_in_worker("scanner", scan, done)
