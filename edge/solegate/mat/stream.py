"""What a source of samples hands to the unit."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from solegate.arrays import Counts


@dataclass(frozen=True)
class Block:
    """Consecutive scans of every channel, which follow the previous block with nothing missing."""

    counts: Counts  # (scans, channels), C-contiguous, in ADC counts about zero
    read_at: float = 0.0  # time.monotonic() when it was read; a verdict's latency starts here
    failed_channels: frozenset[int] = frozenset()  # those whose ADC did not answer properly


@dataclass(frozen=True)
class Gap:
    """Samples are missing here. A silent or unplugged source repeats this about once a second."""

    cause: str  # one line for the technician
    lost_s: float


class Source(Protocol):
    def read(self, stop: Event) -> Iterator[Block | Gap]:
        """Yield blocks and gaps until `stop` is set. Only a replay ends by itself; a device is reopened on a fault."""

    def health(self) -> dict[str, str | int]:
        """Versions and counters for `status`. Safe to call from any thread."""
