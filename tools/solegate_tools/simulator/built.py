"""A pair of mats as it may really be built: uneven or backwards discs, another level, crosstalk, a thicker cover."""

from collections.abc import Collection

import numpy as np

from solegate.arrays import Counts, Floats
from solegate.mat.response.response import adjacency
from solegate_tools.simulator.doorway import Doorway


class BuiltDoorway(Doorway):
    """A doorway with flaws.

    `crosstalk` and `spread` are shares of a disc's load that each neighbour gets. The disc loses only the spread.

    They act on samples, so `stride`, which makes none, shows neither.
    """

    def __init__(
        self,
        seed: int,
        *,
        level: float = 1,
        unevenness: float = 0,
        backwards: Collection[int] = (),
        crosstalk: float = 0,
        spread: float = 0,
    ) -> None:
        super().__init__(seed)
        self.gain *= level * np.exp(self.rng.normal(0, unevenness, self.geometry.channels)).astype(np.float32)
        self.gain[list(backwards)] *= -1
        around = adjacency(self.geometry)
        self._mixing = np.diag(1 - spread * around.sum(axis=0)) + (crosstalk + spread) * around

    def sense(self, force_n: Floats) -> Counts:
        by_mat_n = force_n.reshape(-1, self.geometry.per_mat)
        return super().sense((by_mat_n @ self._mixing).reshape(force_n.shape))
