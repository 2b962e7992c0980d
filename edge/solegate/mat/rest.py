"""Telling when a mat is at rest, whatever lies on it, so that its offsets can be measured."""

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.kernel.contact import Survey

_SETTLED_SURVEYS = 4  # 1.2 s
_SAME_COUNTS = 1.0


class Rest:
    def __init__(self) -> None:
        self._still_surveys = [0, 0]
        self._last_mean: Floats = np.zeros((2, 1), np.float32)

    def note(self, survey: Survey, ignored: Mask) -> None:
        """Update how many surveys in a row each mat has been still for.

        A load that changes slowly looks still within one survey, so its mean is also compared with the last one's.
        """
        moving = survey.moving & ~ignored
        for mat in (0, 1):
            if np.count_nonzero(moving[mat]):
                self._still_surveys[mat] = 0
            elif np.count_nonzero((abs(survey.mean[mat] - self._last_mean[mat]) > _SAME_COUNTS) & ~ignored[mat]):
                self._still_surveys[mat] = 1
            else:
                self._still_surveys[mat] += 1
        self._last_mean = survey.mean

    def is_still(self, mat: int) -> bool:
        return self._still_surveys[mat] > 0

    def has_settled(self, mat: int) -> bool:
        return self._still_surveys[mat] >= _SETTLED_SURVEYS
