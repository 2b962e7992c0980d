"""One pair of mats: the loop turns its blocks into crossings, on the door's time."""

import math
from dataclasses import replace

from solegate.broadcast import Broadcast
from solegate.entrance.door_time import DoorTime
from solegate.mat.crossing import Crossing
from solegate.mat.detection import Detector
from solegate.mat.stream import Block, Gap

_SILENT_S = 1  # a bridge that is merely late holds half a second of samples


class MatWatch:
    def __init__(self, detector: Detector, door_time: DoorTime) -> None:
        self.detector, self._door_time = detector, door_time
        self.crossed: Broadcast[[Crossing, float]] = Broadcast()  # on the door's time, and when its end was read
        self._heard_s, self._simulated = -math.inf, False

    @property
    def has_samples(self) -> bool:
        return self._heard_s > -math.inf

    def is_silent(self, read_at: float) -> bool:
        return self._door_time.when_read_s(read_at) - self._heard_s > _SILENT_S

    def feed(self, samples: Block | Gap, read_at: float) -> None:
        crossings = self.detector.feed(samples)
        if isinstance(samples, Block):
            self._heard_s, self._simulated = self._door_time.when_read_s(read_at), samples.simulated
        self._hand_on(crossings, read_at)

    def finish(self, read_at: float) -> None:
        self._hand_on(self.detector.finish(), read_at)

    def _hand_on(self, crossings: list[Crossing], read_at: float) -> None:
        """Send the crossings on, in the door's time. The clocks are compared each time, so drift never adds up."""
        ahead_s = self._door_time.when_read_s(read_at) - self.detector.now_s
        for each in crossings:
            if each.stride and self._simulated:
                each = replace(each, stride=replace(each.stride, simulated=True))
            self.crossed.send(replace(each, began_s=each.began_s + ahead_s, ended_s=each.ended_s + ahead_s), read_at)
