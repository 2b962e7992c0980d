"""The two bridges of a lane as one source. Each keeps its own clock, and neither waits for the other."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from threading import Event

from solegate.mat.settings import MatSettings
from solegate.mat.sources.bridge import Bridge
from solegate.mat.sources.threaded import read_on_threads
from solegate.mat.stream import PAIR_NAMES, Block, Gap

_SECOND = "second_"  # before the names of the second bridge's counters


class TwoBridges:
    def __init__(self, settings: MatSettings) -> None:
        self._bridges = [Bridge(each) for each in settings.by_bridge()]

    def read(self, stop: Event) -> Iterator[Block | Gap]:
        return read_on_threads([self._read(pair, stop) for pair in range(len(self._bridges))])

    def health(self) -> dict[str, str | int]:
        first, second = (bridge.health() for bridge in self._bridges)
        return first | {_SECOND + name: value for name, value in second.items()}

    def fetch_every(self, period_s: float) -> None:
        for bridge in self._bridges:
            bridge.fetch_every(period_s)

    def _read(self, pair: int, stop: Event) -> Iterator[Block | Gap]:
        for samples in self._bridges[pair].read(stop):
            if isinstance(samples, Gap):
                yield Gap(f"The {PAIR_NAMES[pair]}: {samples.cause}", samples.lost_s, pair)
            else:
                yield replace(samples, pair=pair)


def health_by_bridge(health: Mapping[str, str | int]) -> list[dict[str, str | int]]:
    """Take any source's health apart, into that of each of its bridges."""
    first = {name: value for name, value in health.items() if not name.startswith(_SECOND)}
    second = {name.removeprefix(_SECOND): value for name, value in health.items() if name not in first}
    return [first, second] if second else [first]
