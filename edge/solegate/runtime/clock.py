"""Wall time, for passes and purges. A Pi has no clock of its own, and a time server can be wrong."""

import ctypes
import time
from collections.abc import Callable
from dataclasses import dataclass

DAY_S = 86400
JUMP_S = 3600  # while we run, no correction is this large
LONGEST_OFF_S = 300 * DAY_S  # a spa can close for the winter, but a unit that wakes a year on is more likely wrong
PROBATION_S = DAY_S  # after which a time that jumped, and has stayed synchronised, is believed
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised


def kernel_is_synchronised() -> bool:
    """Read the flag that every NTP client sets. Asking with modes = 0 changes nothing."""
    return 0 <= int(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512))) < _TIME_ERROR


@dataclass(frozen=True)
class SystemTime:
    wall_s: Callable[[], float] = time.time
    steady_s: Callable[[], float] = time.monotonic
    is_synchronised: Callable[[], bool] = kernel_is_synchronised


class Clock:
    """Counts on from the latest time that it trusted. One that never trusted any uses the system's as it is."""

    def __init__(self, system: SystemTime, last_trusted_s: float | None) -> None:
        self._system = system
        self._offset_s = None if last_trusted_s is None else last_trusted_s - system.steady_s()
        self._most_ahead_s: float = LONGEST_OFF_S
        self._doubted_since_s: float | None = None
        self._last_in_doubt_s = system.steady_s()
        self.doubt: str | None = None
        self.check()

    @property
    def trusted(self) -> bool:
        return self.doubt is None

    @property
    def is_proven(self) -> bool:
        """Trusted for a day without a break."""
        return self.trusted and self._system.steady_s() - self._last_in_doubt_s >= PROBATION_S

    def now_s(self) -> float:
        return self._system.wall_s() if self._offset_s is None else self._offset_s + self._system.steady_s()

    def check(self) -> None:
        wall_s, steady_s = self._system.wall_s(), self._system.steady_s()
        if self.doubt:
            self._last_in_doubt_s = steady_s
        ahead_s = wall_s - self.now_s()
        if not self._system.is_synchronised():
            self.doubt, self._doubted_since_s = "is not synchronised", None
        elif -JUMP_S < ahead_s < self._most_ahead_s or self._has_served_probation(steady_s):
            self._offset_s, self._most_ahead_s = wall_s - steady_s, JUMP_S
            self.doubt = self._doubted_since_s = None
        else:
            self.doubt = f"has jumped by {ahead_s / DAY_S:+.1f} days"

    def _has_served_probation(self, steady_s: float) -> bool:
        if self._doubted_since_s is None:
            self._doubted_since_s = steady_s
        return steady_s - self._doubted_since_s >= PROBATION_S
