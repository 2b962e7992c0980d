"""Finding the level of a mat that is so far off that it admits too few guests to learn from."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from solegate.mat.stride import Stride

FACTORS = (1, 0.7, 1.4, 0.5, 2)  # a level that is within a fifth of one of these admits most guests
_STRIDES = 24  # that are remembered
_FEWEST_GUESTS = 4
_LEAD = 3  # times the guests that the present level finds
_DROUGHT = 4  # strides in a row that admitted nobody


class LevelSearch:
    """Tries refused strides at other levels, and tells when one of those finds several guests and ours does not.

    It opens no door. Strangers match at no level, so unlike the traffic's weight they cannot steer it.
    """

    def __init__(self, recognise: Callable[[Stride], str | None]) -> None:
        self._recognise = recognise
        self._found: dict[float, deque[str | None]] = {factor: deque(maxlen=_STRIDES) for factor in FACTORS}
        self._unadmitted = 0

    def note_stride(self) -> bool:
        """Count an entering stride, and say whether it is worth trying. It is not while guests get in."""
        self._unadmitted += 1
        return self._unadmitted > _DROUGHT

    def note_admission(self, guest: str) -> None:
        self._unadmitted = 0
        for factor, found in self._found.items():
            found.append(guest if factor == 1 else None)

    def try_at(self, factor: float, stride: Stride) -> bool:
        """Try a stride as if the mat read `factor` times what is believed. Returns whether that is now shown."""
        first, second = (replace(step, force_n=step.force_n / np.float32(factor)) for step in stride.steps)
        self._found[factor].append(self._recognise(replace(stride, first=first, second=second)))
        if is_shown := self._guests_at(factor) >= max(_FEWEST_GUESTS, _LEAD * self._guests_at(1)):
            for found in self._found.values():
                found.clear()
        return is_shown

    def _guests_at(self, factor: float) -> int:
        return len(set(self._found[factor]) - {None})
