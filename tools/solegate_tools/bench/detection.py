"""From samples to strides: the idle mat, the end of a stride, and reading a recording."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from solegate.arrays import Counts
from solegate.mat.detection import Detector
from solegate.mat.recording import read_strides, write_recording
from solegate.mat.stream import Block
from solegate_tools.bench.figures import Figure, best_ms
from solegate_tools.simulator.doorway import LEAD_OUT_S, Doorway
from solegate_tools.simulator.walker import Walker

BLOCK_SCANS = 10  # as the bridge sends them
STRIDES = 300


def run() -> Iterator[Figure]:
    door = Doorway(0)
    walk = door.walk(Walker(0))
    yield _idle(door)
    yield from _end_of_stride(door)
    with tempfile.TemporaryDirectory() as folder:
        write_recording(path := Path(folder, "walk.wav"), walk, door.geometry)
        (read_ms,) = best_ms(lambda: read_strides(path, door.geometry))
    yield Figure("Recording to stride", read_ms, "ms", note=f"{len(walk) / door.geometry.rate_hz:.1f} s long")


def _blocks(counts: Counts) -> list[Block]:
    return [Block(counts[start : start + BLOCK_SCANS]) for start in range(0, len(counts), BLOCK_SCANS)]


def _idle(door: Doorway, seconds: int = 5) -> Figure:
    """Measure the detector's share of a core on an idle mat. Blocks come in real time, as caches go cold in between."""
    detector, spent_s = Detector(door.geometry), 0.0
    for block in _blocks(door.idle(seconds)):
        time.sleep(BLOCK_SCANS / door.geometry.rate_hz)
        began_s = time.thread_time()
        detector.feed(block)
        spent_s += time.thread_time() - began_s
    note = f"blocks of {BLOCK_SCANS} scans"
    return Figure("Watching an idle mat, share of a core", 100 * spent_s / seconds, "%", at_most=1, note=note)


def _end_of_stride(door: Doorway) -> Iterator[Figure]:
    detector, delays_ms, work_ms = Detector(door.geometry), [], []
    for person in range(STRIDES):
        counts = door.walk(Walker(person))
        toe_off_s = detector.now_s + len(counts) / door.geometry.rate_hz - LEAD_OUT_S
        for block in _blocks(counts):
            began_s = time.thread_time()
            if detector.feed(block):
                work_ms.append(1000 * (time.thread_time() - began_s))
                delays_ms.append(1000 * (detector.now_s - toe_off_s))
    note = f"median {np.median(delays_ms):.0f} ms, {len(delays_ms)} strides"
    yield Figure("Toe-off to end of stride, longest", max(delays_ms), "ms", at_most=100, note=note)
    yield Figure("Work on the block that ends a stride, median", float(np.median(work_ms)), "ms", at_most=0.7)
