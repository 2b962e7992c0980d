"""What a source of samples hands to the unit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Event
from typing import Protocol

import numpy as np

from solegate.arrays import Counts

PAIR_NAMES = ("first pair", "second pair")  # of a lane, as an entering guest meets them


@dataclass(frozen=True)
class Block:
    """Consecutive scans of every channel of a pair, which follow its previous block with nothing missing."""

    counts: Counts  # (scans, channels), C-contiguous, in ADC counts about zero
    read_at: float = 0.0  # time.monotonic() when it was read; a verdict's latency starts here
    failed_channels: frozenset[int] = frozenset()  # those whose ADC did not answer properly
    pair: int = 0
    simulated: bool = False  # the feet are invented


@dataclass(frozen=True)
class Gap:
    """Samples are missing here. A silent or unplugged source repeats this about once a second."""

    cause: str  # one line for the technician
    lost_s: float
    pair: int = 0


class Source(Protocol):
    def read(self, stop: Event) -> Iterator[Block | Gap]:
        """Yield blocks and gaps until `stop` is set. Only a replay ends by itself; a device is reopened on a fault."""

    def health(self) -> dict[str, str | int]:
        """Versions and counters for `status`. Safe to call from any thread."""

    def fetch_every(self, period_s: float) -> None:
        """Say how often a device is to be read from now on. Safe to call from any thread. Other sources ignore it."""
        return


def split_by_pair(recorded: Block, channels: int) -> list[Block]:
    """Split a recording's scans into a block for each pair of so many channels."""
    parts = np.hsplit(recorded.counts, recorded.counts.shape[1] // channels)
    return [replace(recorded, counts=np.ascontiguousarray(counts), pair=pair) for pair, counts in enumerate(parts)]
