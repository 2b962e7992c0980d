"""Timing, and the figures that come of it."""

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


def best_ms(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each job's best time. The jobs take turns, so that a busy moment slows all of them or none."""
    repeats = [max(1, min(1000, round(0.02 / _seconds(job, 1)))) for job in jobs]
    times = [[_seconds(job, count) for job, count in zip(jobs, repeats, strict=True)] for _ in range(rounds)]
    return [1000 * min(column) for column in zip(*times, strict=True)]


def speedup(name: str, ours: Callable[[], object], peer: Callable[[], object], at_least: float) -> Figure:
    ours(), peer()  # the first call may compile or fill caches
    our_ms, peer_ms = best_ms(ours, peer)
    return Figure(name, peer_ms / our_ms, "x", at_least=at_least, note=f"{our_ms:.3g} ms against {peer_ms:.3g} ms")


def _seconds(job: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        job()
    return (time.perf_counter() - start) / count
