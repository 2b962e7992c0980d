"""The handler of `pressure`. The mats are traced only for as long as someone keeps asking."""

import time

from solegate.entrance.mats import Mats
from solegate.errors import ErrorCode, Refused
from solegate.mat.trace import Trace
from solegate.protocol import commands
from solegate.protocol.footprint import Footprint
from solegate.protocol.lookups import MatPressure
from solegate.protocol.transit import Transit

LAPSES_S = 5


class PressureWatch:
    def __init__(self, mats: Mats | None) -> None:
        self._mats, self._asked_at = mats, 0.0
        self._traces: list[Trace] = []

    def show(self, transit: Transit, command: commands.Pressure) -> MatPressure:
        if self._mats is None:
            raise Refused(ErrorCode.WRONG_UNIT, "This unit has no mat, or is not running.")
        self._asked_at, pairs = time.monotonic(), self._mats.pairs
        if not self._traces:
            self._traces = [Trace(pair.detector) for pair in pairs]
            self._mats.fed.subscribe(self._follow)
        prints = (
            Footprint(pair.detector.geometry, each.force_n) for pair, each in zip(pairs, self._traces, strict=True)
        )
        return MatPressure(sealed=transit.wrap(command, (each.to_bytes() for each in prints)))

    def _follow(self, read_at: float) -> None:
        for trace in self._traces:
            trace.update()
        if self._mats and read_at > self._asked_at + LAPSES_S:
            self._traces = []
            self._mats.fed.unsubscribe(self._follow)
