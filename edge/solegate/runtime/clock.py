"""Wall time, for passes and for deleting by age. A Pi has no clock of its own, and a time server can be wrong.

Passes go by the best time to be had. Deleting needs more: a time that has run on unbroken for a day.
"""

import ctypes
import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

DAY_S = 86400
EARLIEST_S = 1_767_225_600  # 2026-01-01, before this program was written
JUMP_S = 3600  # while we run, no correction is this large
SHORT_OFF_S = 20 * 3600  # a night without power, which leaves a proven time proven
LONGEST_OFF_S = 300 * DAY_S  # a spa can close for the winter, but a unit that wakes a year on is more likely wrong
PROBATION_S = DAY_S
WITNESSED_DAYS = 30  # of running, for which leaps are remembered
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised


def kernel_is_synchronised() -> bool:
    """Read the flag that every NTP client sets. Asking with modes = 0 changes nothing."""
    return 0 <= int(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512))) < _TIME_ERROR


@dataclass(frozen=True)
class SystemTime:
    wall_s: Callable[[], float] = time.time
    steady_s: Callable[[], float] = time.monotonic
    is_synchronised: Callable[[], bool] = kernel_is_synchronised


class Memory(Protocol):
    def get(self, name: str) -> Any: ...
    def set(self, name: str, value: object) -> None: ...


@dataclass
class _History:
    """What outlasts a restart."""

    running_s: float = 0  # in all, with a trusted time
    unbroken_s: float = 0  # of that, since the last leap
    leaps_s: dict[str, float] = field(default_factory=dict)  # time that we did not see pass, by day of running
    before_leap_s: float | None = None  # our time before a leap that is not yet proven
    past_s: float = EARLIEST_S  # the latest time that another unit is known to have reached


class Clock:
    def __init__(self, system: SystemTime, memory: Memory) -> None:
        self._system, self._memory = system, memory
        stored = json.loads(memory.get("clock") or "{}")
        self._history = _History(**{name: stored[name] for name in stored.keys() & asdict(_History()).keys()})
        self._checked_s = system.steady_s()
        # Each offset is a time less the steady clock's. The anchor counts on from the latest time that was trusted.
        last_s: float | None = memory.get("trusted_time")
        self._anchor_s = None if last_s is None else last_s - self._checked_s
        self._is_anchored = False  # in this run, so that the anchor is more than a lower bound
        self._peer_offset_s: float | None = None
        self._offset_s = 0.0
        self._doubted_since_s = math.inf
        self.doubt: str | None = None  # what is wrong with the system's clock, and what we go by instead
        self.is_known = True  # if not, `now_s` is only the earliest that it can be
        self.check()

    @property
    def trusted(self) -> bool:
        return self.doubt is None

    @property
    def is_proven(self) -> bool:
        return self.trusted and self._history.unbroken_s >= PROBATION_S

    def now_s(self) -> float:
        return self._offset_s + self._system.steady_s()

    def witnessed_s(self, days: float) -> float:
        """What this clock showed so many days of running ago. A clock that has since leapt cannot move it."""
        history = self._history
        first_day = (history.running_s - days * DAY_S) // DAY_S
        if first_day < 0:
            return -math.inf
        unseen_s = sum(leap_s for day, leap_s in history.leaps_s.items() if int(day) >= first_day)
        return self.now_s() - days * DAY_S - max(unseen_s, 0)

    @property
    def unbroken_since_s(self) -> float:
        """The time since which the clock has been trusted and has not leapt."""
        return self.now_s() - self._history.unbroken_s

    def hear_peer(self, time_s: float, is_proven: bool) -> None:
        """Take note of the time that another unit trusts now."""
        self._peer_offset_s = time_s - self._system.steady_s()
        history, agrees = self._history, abs(time_s - self._system.wall_s()) < JUMP_S
        # Our count may have begun on a wrong clock. If it has been set back since, one unit's word will do.
        if (
            not self.trusted
            and agrees
            and (is_proven or (history.unbroken_s < PROBATION_S and time_s < self.now_s() - JUMP_S))
        ):
            self._doubted_since_s = -math.inf
        if not self.trusted:
            self.check()
        if self.trusted and agrees and is_proven:
            history.unbroken_s = max(history.unbroken_s, PROBATION_S)
        elif not self.is_proven and abs(time_s - self.now_s()) > JUMP_S:
            history.unbroken_s = 0  # a time that is disputed proves nothing by lasting

    def note_past(self, time_s: float) -> None:
        self._history.past_s = max(self._history.past_s, time_s)

    def check(self) -> None:
        """Compare our time with the system's. Call it every second or so."""
        wall_s, steady_s = self._system.wall_s(), self._system.steady_s()
        elapsed_s, self._checked_s = steady_s - self._checked_s, steady_s
        if not (self._system.is_synchronised() and wall_s >= EARLIEST_S):
            self._doubted_since_s = math.inf
            self._do_without("is not synchronised", wall_s, steady_s)
        elif self._believes(wall_s, steady_s):
            self._adopt(wall_s, steady_s, elapsed_s if self.trusted else 0)
        else:
            assert self._anchor_s is not None
            self._doubted_since_s, self._offset_s = min(self._doubted_since_s, steady_s), self._anchor_s
            days = (wall_s - self.now_s()) / DAY_S
            self.doubt = f"has jumped by {days:+.1f} days. Passes go by the latest time that was trusted"

    def save(self) -> None:
        if self._anchor_s is not None and self._is_anchored:
            self._memory.set("trusted_time", self._anchor_s + self._system.steady_s())
        elif self._offset_s == self._peer_offset_s:
            self._memory.set("trusted_time", self.now_s())
        self._memory.set("clock", json.dumps(asdict(self._history)))

    def _believes(self, wall_s: float, steady_s: float) -> bool:
        """Whether to follow the system's clock, given that it claims to be synchronised."""
        if self._anchor_s is None or steady_s - self._doubted_since_s >= PROBATION_S:
            return True
        ahead_s, before_leap_s = wall_s - steady_s - self._anchor_s, self._history.before_leap_s
        undoes_a_leap = before_leap_s is not None and before_leap_s - JUMP_S < wall_s and ahead_s < 0
        return undoes_a_leap or -JUMP_S < ahead_s < (JUMP_S if self._is_anchored else LONGEST_OFF_S)

    def _adopt(self, wall_s: float, steady_s: float, elapsed_s: float) -> None:
        history = self._history
        history.running_s += elapsed_s
        history.unbroken_s += elapsed_s
        if self._anchor_s is not None and abs(leap_s := wall_s - steady_s - self._anchor_s) > 1:
            today = int(history.running_s // DAY_S)
            history.leaps_s = {day: s for day, s in history.leaps_s.items() if int(day) >= today - WITNESSED_DAYS}
            history.leaps_s[str(today)] = history.leaps_s.get(str(today), 0) + leap_s
            if not -JUMP_S < leap_s < SHORT_OFF_S:
                history.unbroken_s = 0
                history.before_leap_s = min(wall_s - leap_s, wall_s, history.before_leap_s or math.inf)
        if history.unbroken_s >= PROBATION_S:
            history.before_leap_s = None
        self._anchor_s = self._offset_s = wall_s - steady_s
        self._is_anchored, self.is_known, self.doubt, self._doubted_since_s = True, True, None, math.inf

    def _do_without(self, trouble: str, wall_s: float, steady_s: float) -> None:
        """Go by the best time that there is without a time server."""
        anchor_s, self.is_known = self._anchor_s, True
        if anchor_s is not None and self._is_anchored:
            self._offset_s, source = anchor_s, "the latest time that was trusted"
        elif self._peer_offset_s is not None:
            self._offset_s, source = self._peer_offset_s, "another unit's time"
        elif anchor_s is not None and not 0 < wall_s - steady_s - anchor_s < LONGEST_OFF_S:
            self._offset_s, source = anchor_s, "the latest time that was trusted"
        elif anchor_s is not None or wall_s > self._history.past_s - JUMP_S:
            self._offset_s, source = wall_s - steady_s, "it all the same"
        else:
            self._offset_s, self.is_known = self._history.past_s - steady_s, False
            self.doubt = f"{trouble}, and lies in the past. Only passes with no start and no end hold"
            return
        self.doubt = f"{trouble}. Passes go by {source}"
