"""A mat and a scanner that give a running unit whatever is put on them."""

import time
from collections.abc import Iterator
from dataclasses import astuple
from queue import Empty, Queue, SimpleQueue
from threading import Event

from solegate.arrays import Counts
from solegate.mat.stream import Block, Gap, Source, split_by_pair
from solegate.sole.scan import Scan
from solegate.sole.settings import Area

BLOCK_SCANS = 40


class StagedMat(Source):
    """A source of samples. Time stands still between the scenes, as the gate's clock follows the samples."""

    def __init__(self, pairs: int = 1, block_scans: int = BLOCK_SCANS) -> None:
        self._pairs, self._block_scans = pairs, block_scans
        self._scenes: Queue[Counts | Gap] = Queue()

    def play(self, scene: Counts | Gap) -> None:
        """Queue a scene, and wait until a unit whose source is a replay has taken in all of it."""
        self._scenes.put(scene)
        self._scenes.join()

    def read(self, stop: Event) -> Iterator[Block | Gap]:
        while not stop.is_set():
            try:
                scene = self._scenes.get(timeout=0.1)
            except Empty:
                continue
            if isinstance(scene, Gap):
                yield scene
            else:
                for start in range(0, len(scene), self._block_scans):
                    block = Block(scene[start : start + self._block_scans], time.monotonic(), simulated=True)
                    yield from split_by_pair(block, scene.shape[1] // self._pairs)
            self._scenes.task_done()

    def health(self) -> dict[str, str | int]:
        return {"link": "simulated"}


class StagedScanner:
    """A stand-in for the scanner. Each scan waits until `put_down` supplies an image."""

    def __init__(self) -> None:
        self._glass: SimpleQueue[Scan] = SimpleQueue()

    def put_down(self, scan: Scan) -> None:
        self._glass.put(scan)

    def check(self) -> str:
        return "simulated"

    def quick(self) -> Scan:
        return self._glass.get()

    def fine(self, area: Area) -> Scan:
        scan = self._glass.get()
        left, top, width, height = (round(mm * scan.dpi / 25.4) for mm in astuple(area))
        return Scan(scan.pixels[top : top + height, left : left + width], scan.dpi)

    def close(self) -> None:
        pass
