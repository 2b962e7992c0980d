"""The one steady clock on which taps, claims and crossings are put in order."""

import time
from dataclasses import dataclass

from solegate.mat.detection import Detector


@dataclass(frozen=True)
class DoorTime:
    """The system's steady clock. In a replay it is the samples' own, however fast they come."""

    replay: Detector | None = None

    def now_s(self) -> float:
        return self.replay.now_s if self.replay else time.monotonic()

    def when_read_s(self, read_at: float) -> float:
        """The time of something that was read at `read_at`, on time.monotonic()."""
        return self.replay.now_s if self.replay else read_at
