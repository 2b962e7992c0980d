"""The handler of `read_wristband`: a tap on reception's reader goes to those who wait for one, and is not recorded."""

import math
import time
from functools import partial

from solegate.control.call import Call, Later
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.lookups import Tapped

HELD_S = 1  # a desk that asks again and again is not waiting for a moment in between
MOST_WAITING = 32


class AwaitedTaps:
    def __init__(self) -> None:
        self._waiting: list[tuple[Call, float]] = []  # each with its deadline, on time.monotonic()
        self._unheard, self._unheard_at = "", -math.inf

    def read(self, command: commands.ReadWristband) -> Tapped | Later:
        if time.monotonic() - self._unheard_at < HELD_S:
            self._unheard_at = -math.inf
            return Tapped(wristband=self._unheard)
        if len(self._waiting) >= MOST_WAITING:
            raise Refused(ErrorCode.BUSY, "Too many are waiting for a tap here. Try again later.")
        return Later(partial(self._wait, time.monotonic() + command.timeout_s))

    def on_tap(self, wristband: str, read_at: float) -> None:
        waiting, self._waiting = self._waiting, []
        for call, _ in waiting:
            call.answer(Tapped(wristband=wristband))
        if not waiting:
            self._unheard, self._unheard_at = wristband, read_at

    def check_deadlines(self) -> None:
        for call, deadline in [each for each in self._waiting if each[1] < time.monotonic()]:
            self._waiting.remove((call, deadline))
            call.answer(Tapped(wristband=None))

    def _wait(self, deadline: float, call: Call) -> None:
        self._waiting.append((call, deadline))
