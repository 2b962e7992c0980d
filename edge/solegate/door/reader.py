"""What every wristband reader does, whatever it speaks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from solegate.door.lights import Signal
from solegate.roster.tags import is_same_tag

RETRY_S = 1.0  # for a port that does not open
REPEAT_S = 1.5  # many readers repeat a tag for as long as it is held to them


@dataclass(frozen=True)
class Health:
    """What is wrong with a device from now on. With no fault, it has just worked."""

    fault: str | None = None


class Reader(Protocol):
    def read(self, stop: Event) -> Iterator[str | Health]:
        """Yield each tap's number, in capitals and without separators, and news of faults, until `stop` is set."""

    def signal(self, signal: Signal) -> None:
        """Show it on the reader's own light, if it has one that can be driven. Any thread may call this."""


class HeldTag:
    """The tag that is at the reader, so that its repeats are no taps."""

    def __init__(self) -> None:
        self._number, self._seen_at = "", -math.inf

    def is_there(self, now: float) -> bool:
        return now - self._seen_at < REPEAT_S

    def is_new(self, number: str, now: float) -> bool:
        """Take a number that was read, and say whether it is a tap."""
        is_repeat = self.is_there(now) and is_same_tag(number, self._number)
        self._number, self._seen_at = number, now
        return not is_repeat

    def note_damaged(self, now: float) -> None:
        """Take a damaged frame for one more repeat. A tag at the edge of the field gives many."""
        if self.is_there(now):
            self._seen_at = now
