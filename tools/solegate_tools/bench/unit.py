"""A unit with 10,000 guests, as a process of its own: starting, deciding, joining a site, and catching up."""

import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from solegate.config import Config, load_config
from solegate.protocol import commands
from solegate.protocol.messages import VerdictBody
from solegate_tools.bench.crowd import GUESTS, STRIDES, Crowd, crowd, record_walks, status_of, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.client import local_socket
from solegate_tools.client.broker import BrokerClient
from solegate_tools.site.local_site import wait_for

BACKLOG = 100_000
VERDICT = VerdictBody(decision="retry", reason="no_match", score=1, rarity=1, latency_ms=1, method="plda", model="m")


def run() -> Iterator[Figure]:
    site = crowd()
    record_walks(site.folder)
    yield from _starting(site)
    with site.broker():
        with unit_process(site.settings("door-1")) as config:
            wait_for("the roster to reach the broker", lambda: (now := status_of(config)) and now.caught_up, 300)
        yield from _deciding(site)
        yield from _joining(site)
    with site.broker():
        yield from _draining(site)


def _starting(site: Crowd) -> Iterator[Figure]:
    def seconds() -> float:
        started = time.perf_counter()
        with unit_process(site.settings("door-1")) as config:
            wait_for("the unit", lambda: status_of(config))
            return time.perf_counter() - started

    yield Figure("Unit ready, with 10,000 guests", float(np.median([seconds() for _ in range(5)])), "s", at_most=1.5)


def _deciding(site: Crowd) -> Iterator[Figure]:
    with BrokerClient(load_config(site.folder / "site/server.toml")) as server:
        latencies: list[float] = []
        server.listen("verdict", lambda _, verdict: latencies.append(verdict["latency_ms"]))
        with unit_process(site.settings("door-1", "walks.wav", speed=30)):
            server.wait(lambda: len(latencies) >= STRIDES, 90)
    median, worst = np.percentile(latencies, [50, 99])
    yield Figure(
        "Stride to decision among 10,000 guests, median", median, "ms", at_most=2, note=f"{len(latencies)} strides"
    )
    yield Figure("Stride to decision among 10,000 guests, 99th percentile", worst, "ms", at_most=5)
    with closing(site.store(load_config(site.settings("door-3")))) as store:
        syncs = []
        for _ in range(200):
            started = time.perf_counter()
            store.journal.append("verdict", 0, None, VERDICT.model_dump())
            syncs.append(1000 * (time.perf_counter() - started))
        store.journal.mark_delivered(store.journal.last_seq)
    yield Figure("The journal's sync, after the decision, median", float(np.median(syncs)), "ms", note="the disk's own")


def _joining(site: Crowd) -> Iterator[Figure]:
    started = time.perf_counter()
    with unit_process(site.settings("door-2", "walks.wav", speed=2)) as config:
        wait_for("the guests", lambda: _known(config) == GUESTS, 300)
        seconds = time.perf_counter() - started
        messages = local_socket.ask(config, commands.ReadJournal()).messages
    latencies = [message["latency_ms"] for message in messages if "decision" in message]
    note = f"{len(latencies)} verdicts meanwhile, the slowest in {max(latencies):.0f} ms"
    yield Figure("A new door recognises 10,000 guests", seconds, "s", at_most=30, note=note)


def _known(config: Config) -> int:
    time.sleep(0.1)
    return status.mat.guests if (status := status_of(config)) and status.mat else 0


def _draining(site: Crowd) -> Iterator[Figure]:
    settings = site.settings("door-3")
    with closing(site.store(load_config(settings))) as store, store.transaction():
        held_back = [store.journal.append("verdict", time.time(), None, VERDICT.model_dump()) for _ in range(BACKLOG)]
    arrivals: list[tuple[int, float]] = []

    def arrive(_unit: str, verdict: dict[str, Any]) -> None:
        arrivals.append((verdict["seq"], time.perf_counter()))

    with BrokerClient(load_config(site.folder / "site/server.toml")) as server:
        server.listen("verdict", arrive)
        with unit_process(settings):
            server.wait(lambda: len(arrivals) >= BACKLOG, 300)
    in_order = [seq for seq, _ in arrivals] == held_back
    rate = in_order * BACKLOG / (arrivals[-1][1] - arrivals[0][1])
    yield Figure("100,000 held-back verdicts reach the server in order", rate, "/s", at_least=2000, note="over TLS")
