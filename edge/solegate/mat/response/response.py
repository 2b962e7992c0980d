"""What a pair of mats does to the force on it, and how to undo that."""

from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.geometry import Geometry
from solegate.mat.health import neighbours

_NEIGHBOURS = 6


class Response:
    """A pair's gains and crosstalk. It is immutable, and does its slow sums when made, so no guest waits for them."""

    def __init__(self, geometry: Geometry, level: Doubles, gain: Doubles, crosstalk: float, spread: float) -> None:
        self.level = level  # (mats): what each reads for a newton
        self.gain = gain  # (mats, sensors): what each disc reads against its mat's level
        self.crosstalk = crosstalk  # the share of a disc's load that each neighbour reads on top of its own
        self.spread = spread  # the same, for load that the cover passes on, and that the disc loses
        self.scale: Floats = (1 / (level[:, None] * gain)).astype(np.float32)
        self._unmixing = _unmixing(geometry, crosstalk, spread) if crosstalk or spread else None

    @classmethod
    def ideal(cls, geometry: Geometry) -> "Response":
        return cls(geometry, np.ones(2), np.ones((2, geometry.per_mat)), 0, 0)

    def undo(self, mat: int, read_n: Floats) -> Floats:
        """The force that made a mat read this. Both are (frames, sensors)."""
        force_n: Floats = read_n * self.scale[mat]
        return force_n if self._unmixing is None else force_n @ self._unmixing


def _unmixing(geometry: Geometry, crosstalk: float, spread: float) -> Floats:
    kept = (1 + _NEIGHBOURS * crosstalk) / (1 + _NEIGHBOURS * (crosstalk + spread))
    unmixing = np.linalg.inv(kept * (np.eye(geometry.per_mat) + (crosstalk + spread) * adjacency(geometry)))
    return np.where(abs(unmixing) > 1e-6, unmixing, 0).astype(np.float32)  # or some are denormal, which is slow


@lru_cache(maxsize=16)
def adjacency(geometry: Geometry) -> Floats:
    """(sensors, sensors): the matrix that gives each sensor the sum of its neighbours."""
    is_neighbour = neighbours(geometry)[:, :, None] == np.arange(geometry.per_mat)
    return np.asarray(is_neighbour.any(axis=1), np.float32)
