"""The templates of one modality, laid out to be compared all at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Indices, Mask

Windows = Sequence[tuple[float, float]]
ALWAYS: Windows = ((-math.inf, math.inf),)


@dataclass(frozen=True)
class Snapshot:
    """A copy for another thread."""

    keys: Sequence[str]
    templates: NDArray[Any]


class Gallery:
    """Guests' templates, and when each guest may enter. A template is a row of an array, or any other object."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self._rows: dict[str, int] = {}
        self._templates: NDArray[Any] = np.empty(0)
        self._windows = np.zeros((1, 2, 0))  # (passes, begins | ends, guests), at this door

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    @property
    def templates(self) -> NDArray[Any]:
        return self._templates[: len(self.keys)]

    def valid(self, now_s: float) -> Mask:
        windows = self._windows[..., : len(self.keys)]
        return np.asarray(((windows[:, 0] <= now_s) & (now_s < windows[:, 1])).any(axis=0))

    def valid_among(self, keys: Sequence[str], now_s: float) -> Mask:
        """As `valid`, for a snapshot's guests. One who has gone since is not valid."""
        return np.append(self.valid(now_s), False)[self.rows_of(keys)]

    def may_enter(self, key: str, now_s: float) -> bool | None:
        """As `valid`, for one guest. None if they are not here."""
        if (row := self._rows.get(key)) is None:
            return None
        return any(begins <= now_s < ends for begins, ends in self._windows[..., row].tolist())

    def rows_of(self, keys: Sequence[str]) -> Indices:
        """The rows of a snapshot's guests, with -1 for one who has gone since."""
        return np.array([self._rows.get(key, -1) for key in keys], np.intp)

    def snapshot(self) -> Snapshot:
        return Snapshot(tuple(self.keys), self.templates.copy())

    def put(self, key: str, template: object, windows: Windows = ALWAYS) -> None:
        if key not in self._rows:
            if len(self.keys) == len(self._templates):
                self._grow(template)
            self._rows[key] = len(self.keys)
            self.keys.append(key)
        self._templates[self._rows[key]] = template
        self.set_windows(key, windows)

    def set_windows(self, key: str, windows: Windows) -> None:
        if (row := self._rows.get(key)) is None:
            return
        if (more := len(windows) - len(self._windows)) > 0:
            self._windows = np.pad(self._windows, ((0, more), (0, 0), (0, 0)))
        self._windows[..., row] = [*windows, *[(0, 0)] * (len(self._windows) - len(windows))]

    def remove(self, key: str) -> None:
        """Take a guest out. The last guest takes the freed row."""
        if (row := self._rows.pop(key, None)) is None:
            return
        last_key, last = self.keys.pop(), len(self.keys)
        if row != last:
            self.keys[row], self._rows[last_key] = last_key, row
            self._templates[row], self._windows[..., row] = self._templates[last], self._windows[..., last]
        self._templates[last] = 0

    def _grow(self, template: object) -> None:
        count, size = len(self.keys), max(64, len(self.keys) * 3 // 2)
        shape, kind = (template.shape, template.dtype) if isinstance(template, np.ndarray) else ((), np.dtype(object))
        templates = np.zeros((size, *shape), kind)
        if count:
            templates[:count] = self._templates
        self._templates, self._windows = templates, np.pad(self._windows, ((0, 0), (0, 0), (0, size - count)))
