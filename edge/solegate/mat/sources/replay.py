"""A recording played back as if it came from the mat."""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event

from solegate.arrays import Counts
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.mark import is_marked
from solegate.mat.recording import pairs_in, stream_counts
from solegate.mat.stream import Block, Gap, Source, split_by_pair

_BLOCK_S = 0.025  # adds at most this to the time from toe-off to verdict
_HURRIED_BLOCK_S = 0.1
_BLOCKS_A_READ = 20  # a call into soundfile for each block would be much of what an idle unit costs


class Replay(Source):
    def __init__(self, path: Path, geometry: Geometry, speed: float = 1, pairs: int = 1) -> None:
        """Check that the file is a recording of this mat. A `speed` of 0 plays it as fast as possible."""
        if (recorded := pairs_in(path, geometry)) != pairs:
            kind, cure = ("a lane", "Add") if recorded > pairs else ("one pair of mats", "Remove")
            raise SolegateError(f"{path}: is a recording of {kind}. {cure} [mat.second_pair] to replay it.")
        self._path, self._geometry, self._speed = path, geometry, speed
        self._scans, self._simulated = 0, is_marked(path)

    def read(self, stop: Event) -> Iterator[Block | Gap]:
        rate_hz, began = self._geometry.rate_hz, time.monotonic()
        block_s = _BLOCK_S if 0 < self._speed <= 2 else _HURRIED_BLOCK_S
        self._scans = 0
        for counts in self._blocks(round(block_s * rate_hz)):
            self._scans += len(counts)
            due = began + self._scans / rate_hz / self._speed if self._speed else began
            if stop.wait(max(0, due - time.monotonic())):
                return
            block = Block(counts, time.monotonic(), simulated=self._simulated)
            yield from split_by_pair(block, self._geometry.channels)

    def health(self) -> dict[str, str | int]:
        return {"recording": self._path.name, "played_s": self._scans // self._geometry.rate_hz}

    def _blocks(self, scans: int) -> Iterator[Counts]:
        for counts in stream_counts(self._path, self._geometry, _BLOCKS_A_READ * scans):
            yield from (counts[first : first + scans] for first in range(0, len(counts), scans))
