"""A unit's mat, scanner and readers, on which invented people can be put while time goes on."""

import os
import time
import tty
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event

import numpy as np

from solegate.arrays import Counts
from solegate.errors import SolegateError
from solegate.mat.stream import Block, Gap, Source
from solegate.sole.scan import Scan
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.hardware.serial_port import as_a_reader_sends
from solegate_tools.simulator.sole import scan_of_other
from solegate_tools.simulator.stage import StagedScanner

IDLE_S = 0.25
BLOCK_S, HURRIED_BLOCK_S = 0.05, 0.5
SCENE_S, SCANNER_WAITS_S = 30, 20
Scene = Callable[[Doorway], Counts]


class LiveMat(Source):
    """A source that gives the samples of an empty mat in real time, and between them whatever is played on it."""

    def __init__(self, seed: int) -> None:
        self._doorway = Doorway(seed)
        self._scenes: SimpleQueue[tuple[Scene, bool, Future[None]]] = SimpleQueue()

    def play(self, scene: Scene, hurried: bool) -> None:
        """Play a scene on the mat, and wait until the unit has read all of it."""
        self._scenes.put((scene, hurried, played := Future[None]()))
        try:
            played.result(SCENE_S)
        except TimeoutError:
            raise SolegateError("The unit has stopped reading its mat.") from None

    def read(self, stop: Event) -> Iterator[Block | Gap]:
        yield from self._blocks(self._doorway.idle(1), hurried=True)  # it sees no step until it has rested
        while not stop.is_set():
            try:
                scene, hurried, played = self._scenes.get(timeout=IDLE_S)
            except Empty:
                yield from self._blocks(self._doorway.idle(IDLE_S), hurried=True)
                continue
            yield from self._blocks(scene(self._doorway), hurried)
            played.set_result(None)

    def health(self) -> dict[str, str | int]:
        return {"link": "simulated"}

    def _blocks(self, counts: Counts, hurried: bool) -> Iterator[Block]:
        scans = round((HURRIED_BLOCK_S if hurried else BLOCK_S) * self._doorway.geometry.rate_hz)
        for start in range(0, len(counts), scans):
            time.sleep(0 if hurried else BLOCK_S)
            yield Block(counts[start : start + scans], time.monotonic(), simulated=True)


class LiveScanner(StagedScanner):
    """A simulated scanner. If nobody steps on it, it scans its empty glass."""

    def __init__(self) -> None:
        super().__init__()
        self.is_scanning = Event()

    def quick(self) -> Scan:
        self.is_scanning.set()
        try:
            return self._glass.get(timeout=SCANNER_WAITS_S)
        except Empty:
            return scan_of_other("empty_bed", np.random.default_rng())
        finally:
            self.is_scanning.clear()


class Reader:
    """A wristband reader: a pseudo-terminal, which the unit opens as it would a serial port."""

    def __init__(self, path: Path) -> None:
        self._path, (self._device, self._port) = path, os.openpty()
        tty.setraw(self._port)
        path.unlink(missing_ok=True)
        path.symlink_to(os.ttyname(self._port))

    def tap(self, wristband: str) -> None:
        os.write(self._device, as_a_reader_sends(wristband))

    def close(self) -> None:
        with suppress(FileNotFoundError):
            self._path.unlink()
        os.close(self._device)
        os.close(self._port)
