"""The unit's scanner, which a worker drives for one job at a time."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from solegate.errors import ErrorCode, Refused
from solegate.recognition.recognisers import pack_soles
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.sole.scan import Scan
from solegate.sole.scanner import ScannerFault
from solegate.sole.settings import Area
from solegate.sole.sole import Sole
from solegate.sole.soles import ball_area, find_soles, with_ball

T = TypeVar("T")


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
        self._failed: dict[str, str] = {}  # each step that has not worked since it failed, and why. It is the worker's.

    def check(self) -> None:
        self._loop.run_in_worker("scanner", partial(self._try, "check", self._scanner.check), self._note_fault)

    def check_if_faulty(self) -> None:
        if "scanner" in self._faults and not self.busy:
            self.check()

    def release(self, outcome: Future[Any]) -> None:
        self.busy = False
        self._note_fault(outcome)

    def _note_fault(self, _outcome: Future[Any]) -> None:
        self.checked, failed = True, self._failed
        self._faults.note("scanner", failed.get("check") or next(iter(failed.values()), None))

    def _try(self, step: str, work: Callable[[], T]) -> T:
        """Do a step, and keep how it went. A scanner that answers a check may still hang in every scan."""
        try:
            result = work()
        except ScannerFault as fault:
            until = "" if step == "check" else f" The fault ends with its next good {step} scan."
            self._failed = self._failed | {step: f"{fault}{until}"}
            raise
        self._failed = {other: cause for other, cause in self._failed.items() if other not in (step, "check")}
        return result

    def check_free(self) -> None:
        if self.busy:
            raise Refused(ErrorCode.BUSY, "A scan is under way. Wait for it to end.")

    def take(self) -> None:
        self.check_free()
        self.busy = True

    def quick(self) -> Scanned:
        scan = self._try("quick", self._scanner.quick)
        read_at = time.monotonic()
        return Scanned(find_soles(scan), read_at)

    def ball(self, soles: list[Sole]) -> Scanned:
        area = ball_area(soles)
        scan = self._try("fine", partial(self._scanner.fine, area))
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
