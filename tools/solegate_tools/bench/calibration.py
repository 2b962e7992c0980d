"""Trying 10,000 guests against each other: beside a door that is deciding, and how the cost grows."""

import time
import tracemalloc
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from solegate.config import load_config
from solegate.protocol import commands
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.cross_check import cross_check
from solegate.recognition.recognisers import Recogniser, load_recognisers
from solegate_tools.bench.crowd import GUESTS, Crowd, crowd, record_walks, status_of, unit_process
from solegate_tools.bench.figures import Figure, best_ms
from solegate_tools.client import local_socket
from solegate_tools.site.local_site import wait_for

NEWCOMERS = 64


def run() -> Iterator[Figure]:
    site = crowd()
    yield from _beside_the_door(site)
    config = load_config(site.settings("door-1"))
    recogniser = load_recognisers(config).of("mat")
    with closing(site.store(config)) as store:
        templates = [template for _, template in store.templates.of_model("mat", recogniser.model.digest)]
    yield from _everyone(recogniser, templates)
    yield from _newcomers(recogniser, templates)


def _beside_the_door(site: Crowd) -> Iterator[Figure]:
    record_walks(site.folder)
    with unit_process(site.settings("door-1", "walks.wav", speed=10)) as config:
        ready, started = wait_for("the unit", lambda: status_of(config)), time.perf_counter()
        while (status := local_socket.ask(config, commands.Status())).mat and status.mat.untried:
            time.sleep(0.5)
        seconds = time.perf_counter() - started
        messages = local_socket.ask(config, commands.ReadJournal(from_seq=ready.last_seq + 1)).messages
    latencies = [message["latency_ms"] for message in messages if "decision" in message]
    yield Figure("10,000 guests calibrated beside the door, after a start", seconds, "s", at_most=60)
    worst = float(np.percentile(latencies, 99))
    yield Figure("Decisions meanwhile, 99th percentile", worst, "ms", at_most=20, note=f"{len(latencies)} strides")


def _everyone(recogniser: Recogniser, templates: Sequence[bytes]) -> Iterator[Figure]:
    """Any two guests may be lookalikes, so every pair must meet."""
    small, large = (_gallery(recogniser, templates, size) for size in (GUESTS // 10, GUESTS))
    (small_ms,) = best_ms(small.calibrate)
    tracemalloc.start()
    started = time.perf_counter()
    large.calibrate()
    large_s, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Figure("Memory that calibrating 10,000 guests takes", peak / 1e6, "MB", at_most=40)
    note = f"{large_s:.1f} s against {small_ms / 1000:.2f} s"
    yield Figure("Cost of a pair among 10,000 guests, against 1,000", 10 * large_s / small_ms, "x", None, 1.5, note)


def _newcomers(recogniser: Recogniser, templates: Sequence[bytes]) -> Iterator[Figure]:
    """The larger gallery repeats the guests of the smaller."""
    samples = {str(number): recogniser.samples(templates[number]) for number in range(NEWCOMERS)}
    snapshots = [_gallery(recogniser, templates, size).snapshot() for size in (GUESTS, 10 * GUESTS)]
    usual_ms, large_ms = best_ms(*(partial(cross_check, recogniser, samples, each) for each in snapshots), rounds=3)
    note = f"{large_ms / NEWCOMERS:.1f} ms against {usual_ms / NEWCOMERS:.1f} ms"
    yield Figure("Trying a new guest among 100,000, against 10,000", large_ms / usual_ms, "x", at_most=15, note=note)


def _gallery(recogniser: Recogniser, templates: Sequence[bytes], size: int) -> CalibratedGallery:
    gallery = CalibratedGallery(recogniser)
    for number in range(size):
        gallery.enrol(str(number), templates[number % len(templates)])
    return gallery
