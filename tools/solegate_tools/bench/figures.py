"""Timing, and the figures that come of it.

A time is judged only as a ratio to a peer or a floor that is taken in the same run, so a slower machine gives the same
verdict. A peer does the same work without our code. A floor is the least that the work could cost.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and not self.value >= self.at_least
        return too_low or (self.at_most is not None and not self.value <= self.at_most)


@dataclass(frozen=True)
class Floor:
    """A job that other times are measured in, such as starting Python or one round trip through the broker."""

    name: str
    seconds: float

    @classmethod
    def of(cls, name: str, job: Callable[[], object]) -> "Floor":
        return cls(name, best_ms(job)[0] / 1000)

    def times(self, count: int) -> "Floor":
        return Floor(f"{count:,} x {self.name}", count * self.seconds)

    def judge(self, name: str, seconds: float, at_most: float | None = None, note: str = "") -> Figure:
        """A time as a multiple of this floor, with both times beside it."""
        times = f"{duration(seconds)} against {duration(self.seconds)} for {self.name}"
        return Figure(name, seconds / self.seconds, "x", at_most=at_most, note=f"{times}; {note}" if note else times)


def speedup(name: str, ours: Callable[[], object], peer: Callable[[], object], at_least: float = 2) -> Figure:
    """How many times as fast as the peer we are, with both times beside it."""
    ours(), peer()  # the first call may compile or fill caches
    our_ms, peer_ms = best_ms(ours, peer)
    note = f"{duration(our_ms / 1000)} against {duration(peer_ms / 1000)}"
    return Figure(name, peer_ms / our_ms, "x", at_least=at_least, note=note)


def best_ms(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each job's best time. The jobs take turns, so that a busy moment slows all of them or none."""
    repeats = [max(1, min(1000, round(0.02 / _seconds(job, 1)))) for job in jobs]
    times = [[_seconds(job, count) for job, count in zip(jobs, repeats, strict=True)] for _ in range(rounds)]
    return [1000 * min(column) for column in zip(*times, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def _seconds(job: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        job()
    return (time.perf_counter() - start) / count
