"""Telling when a mat is at rest, whatever lies on it, so that its offsets can be measured."""

import numpy as np

from solegate.arrays import Floats, Mask

_SETTLED_SURVEYS = 4  # 1.2 s
_SAME_COUNTS = 1.0


class Rest:
    def __init__(self) -> None:
        self._still: Mask = np.zeros(2, bool)
        self._surveys = np.zeros(2, int)
        self._mean: Floats | float = 0.0

    def note(self, mean: Floats, moving: Mask, ignored: Mask) -> None:
        self._still = (moving & ~ignored).sum(axis=1) == 0
        same = ((abs(mean - self._mean) < _SAME_COUNTS) | ignored).all(axis=1)
        self._surveys = (self._surveys * same + 1) * self._still
        self._mean = mean

    def is_still(self, mat: int) -> bool:
        return bool(self._still[mat])

    def has_settled(self, mat: int) -> bool:
        return bool(self._surveys[mat] >= _SETTLED_SURVEYS)
