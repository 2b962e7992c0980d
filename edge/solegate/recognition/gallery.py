"""The templates of one modality, laid out to be compared all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Mask


@dataclass(frozen=True)
class Snapshot:
    """A copy for another thread."""

    keys: Sequence[str]
    templates: NDArray[Any]


class Gallery:
    """A template is a row of floats, or any object of its own."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self._rows: dict[str, int] = {}
        self._templates: NDArray[Any] = np.empty(0)
        self._windows = np.empty((0, 2))  # when each guest's pass begins and ends at this door

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    @property
    def templates(self) -> NDArray[Any]:
        return self._templates[: len(self.keys)]

    def valid(self, now_s: float) -> Mask:
        windows = self._windows[: len(self.keys)]
        return (windows[:, 0] <= now_s) & (now_s < windows[:, 1])

    def valid_among(self, keys: Sequence[str], now_s: float) -> Mask:
        """For a snapshot's guests. One who has gone since is not valid."""
        return np.append(self.valid(now_s), False)[[self._rows.get(key, -1) for key in keys]]

    def snapshot(self) -> Snapshot:
        return Snapshot(tuple(self.keys), self.templates.copy())

    def put(self, key: str, template: object, window: tuple[float, float]) -> None:
        if key not in self._rows:
            if len(self.keys) == len(self._templates):
                self._grow(template)
            self._rows[key] = len(self.keys)
            self.keys.append(key)
        self._templates[self._rows[key]] = template
        self.set_window(key, window)

    def set_window(self, key: str, window: tuple[float, float]) -> None:
        if key in self._rows:
            self._windows[self._rows[key]] = window

    def remove(self, key: str) -> None:
        """The last guest takes the freed row."""
        if (row := self._rows.pop(key, None)) is None:
            return
        last_key, last = self.keys.pop(), len(self.keys)
        if row != last:
            self.keys[row], self._rows[last_key] = last_key, row
            self._templates[row], self._windows[row] = self._templates[last], self._windows[last]
        self._templates[last] = 0

    def _grow(self, template: object) -> None:
        count, size = len(self.keys), max(64, len(self.keys) * 3 // 2)
        shape, kind = (template.shape, template.dtype) if isinstance(template, np.ndarray) else ((), np.dtype(object))
        templates, windows = np.zeros((size, *shape), kind), np.zeros((size, 2))
        if count:
            templates[:count], windows[:count] = self._templates, self._windows
        self._templates, self._windows = templates, windows
