"""A unit with 10,000 guests, as a process of its own: starting, joining a site, and catching up."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any

from solegate.config import load_config
from solegate.protocol.messages import VerdictBody
from solegate_tools.bench.crowd import GUESTS, Crowd, await_in_step, crowd, status_of, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.bench.floors import python_start, stored_record
from solegate_tools.client.broker import BrokerClient
from solegate_tools.site.local_site import wait_for

BACKLOG = 30_000
VERDICT = VerdictBody(decision="retry", reason="no_match", score=1, rarity=1, latency_ms=1, method="plda", model="m")


def run() -> Iterator[Figure]:
    site = crowd()
    yield _starting(site)
    with site.broker():
        with unit_process(site.settings("door-1")) as config:
            await_in_step(config)
        yield _joining(site)
    with site.broker():
        yield from _draining(site)


def _starting(site: Crowd) -> Figure:
    def seconds() -> float:
        started = time.perf_counter()
        with unit_process(site.settings("door-1")) as config:
            wait_for("the unit", lambda: status_of(config))
            return time.perf_counter() - started

    return python_start().judge("Unit ready, with 10,000 guests", median(seconds() for _ in range(3)), at_most=120)


def _joining(site: Crowd) -> Figure:
    floor, started = stored_record().times(GUESTS), time.perf_counter()
    with unit_process(site.settings("door-2")) as config:
        await_in_step(config)
        return floor.judge("A new door recognises 10,000 guests", time.perf_counter() - started, at_most=120)


def _draining(site: Crowd) -> Iterator[Figure]:
    settings, floor = site.settings("door-3"), stored_record().times(BACKLOG)
    with closing(site.store(load_config(settings))) as store, store.transaction():
        held_back = [store.journal.append("verdict", time.time(), None, VERDICT.model_dump()) for _ in range(BACKLOG)]
    arrivals: list[tuple[int, float]] = []

    def arrive(_unit: str, verdict: dict[str, Any]) -> None:
        arrivals.append((verdict["seq"], time.perf_counter()))

    with BrokerClient(load_config(site.folder / "site/server.toml")) as server:
        server.listen("verdict", arrive)
        with unit_process(settings):
            server.wait(lambda: len(arrivals) >= BACKLOG, 300)
    misplaced = sum(seq != due for (seq, _), due in zip(arrivals, held_back, strict=True))
    yield floor.judge("30,000 held-back verdicts reach the server", arrivals[-1][1] - arrivals[0][1], at_most=30)
    yield Figure("Of those, out of order", misplaced, "", at_most=0)
