"""Trying 10,000 guests against each other, as a unit does after a start, and how the cost of a new guest grows."""

import time
import tracemalloc
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from solegate.config import load_config
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.cross_check import cross_check
from solegate.recognition.recognisers import SAMPLED_STRIDES, Recogniser, load_recognisers
from solegate_tools.bench.crowd import GUESTS, crowd
from solegate_tools.bench.figures import Figure, Floor, best_ms
from solegate_tools.training.discriminant import DIMENSIONS

NEWCOMERS = 32


def run() -> Iterator[Figure]:
    site = crowd()
    config = load_config(site.settings("door-1"))
    recogniser = load_recognisers(config).of("mat")
    with closing(site.store(config)) as store:
        templates = [template for _, template in store.templates.of_model("mat", recogniser.model.digest)]
    yield from _everyone(recogniser, templates)
    yield from _newcomers(recogniser, templates)


def _everyone(recogniser: Recogniser, templates: Sequence[bytes]) -> Iterator[Figure]:
    """Any two guests may be lookalikes, so every pair must meet. The floor is the matrix product that this takes."""
    gallery, guests = _gallery(recogniser, templates, GUESTS), np.ones((GUESTS, 2 * DIMENSIONS), np.float32)
    product = Floor.of("", lambda: guests[:100] @ guests.T)
    floor = Floor("the matrix product", product.seconds * (SAMPLED_STRIDES + 1) * GUESTS / 100)
    tracemalloc.start()
    started = time.perf_counter()
    gallery.calibrate()
    seconds, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield floor.judge("10,000 guests tried against each other", seconds, at_most=4)
    yield Figure("Memory that this takes", peak / 1e6, "MB", at_most=40)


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
