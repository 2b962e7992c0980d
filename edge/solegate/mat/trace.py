"""The pressure on a pair of mats as an eye can follow it: a step is over too soon to be seen, so it fades."""

import numpy as np

from solegate.mat.detection import Detector

FADE_S = 1.0


class Trace:
    def __init__(self, detector: Detector) -> None:
        self._detector, self._at_s = detector, detector.now_s
        self.force_n = np.zeros(detector.geometry.channels, np.float32)

    def update(self) -> None:
        """Take in what the detector has been fed since the last call."""
        before_s, self._at_s = self._at_s, self._detector.now_s
        faded_n = self.force_n * np.exp((before_s - self._at_s) / FADE_S, dtype=np.float32)
        self.force_n = np.maximum(self._detector.force_n, faded_n)
