"""Where the sensors lie, and how they are sampled.

Every command reads this with its settings. So numpy is imported only where an array is asked for.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from solegate.schema import Strict

if TYPE_CHECKING:
    from solegate.arrays import Doubles, Indices

FRAME_HZ = 100  # the rate at which force is kept


class Geometry(Strict):
    """Two equal mats, one after the other, of piezo discs in a hexagonal grid.

    Place `rows * column + row` of the grid counts from an entering guest's near left corner. The fitted places,
    in that order, are the channels of the first mat, and those of the second follow.
    """

    columns: int = Field(8, ge=2, le=32, multiple_of=2)  # even, so that the grid looks the same from both ends
    rows: int = Field(11, ge=2, le=44)
    pitch_mm: float = Field(39, gt=0)  # between neighbours
    disc_mm: float = Field(27, gt=0)  # a sensor's diameter
    spacing_mm: float = Field(650, gt=0)  # between the centres of the mats
    rate_hz: int = Field(1600, ge=400, le=6400, multiple_of=FRAME_HZ)
    counts_per_newton_per_s: float = Field(0.05, gt=0)  # a piezo disc reports how fast its load changes
    only: tuple[int, ...] | None = None  # the places that have a sensor, if not all do

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.disc_mm > self.pitch_mm:
            raise ValueError("has discs that overlap: disc_mm must not exceed pitch_mm")
        places = self.columns * self.rows
        if self.only is not None:
            if not self.only or list(self.only) != sorted({place for place in self.only if 0 <= place < places}):
                raise ValueError(f"must list in `only` places from 0 to {places - 1}, in rising order")
            if {places - 1 - place for place in self.only} != set(self.only):
                raise ValueError(f"must look the same from both ends: with place n, `only` needs {places - 1} - n")
        return self

    @property
    def per_mat(self) -> int:
        return len(self.only) if self.only else self.columns * self.rows

    @property
    def channels(self) -> int:
        return 2 * self.per_mat

    @property
    def scans_per_frame(self) -> int:
        return self.rate_hz // FRAME_HZ

    @property
    def places(self) -> "Indices":
        """The place in the full grid of each sensor of a mat."""
        import numpy as np

        return np.array(self.only or range(self.per_mat))

    @property
    def sensors_mm(self) -> "Doubles":
        """(per_mat, 2) from a mat's centre: x to an entering guest's right, y forward. Read-only."""
        return _sensors_mm(self)

    @property
    def size_mm(self) -> "Doubles":
        """A mat's width and length."""
        import numpy as np

        return np.array([self.columns * self.pitch_mm * 3**0.5 / 2, self.rows * self.pitch_mm])

    @property
    def cover(self) -> float:
        """The share of the mat's area that lies on a sensor, and so of a load that is measured."""
        return float(self.per_mat * math.pi * self.disc_mm**2 / 4 / self.size_mm.prod())

    def thinned(self, sensors: int) -> "Geometry":
        """The same grid with only this many sensors a mat.

        As in Vera-Rodriguez 2011, 30 of 88 form a wider hexagonal grid, and 58 are all the others.
        """
        import numpy as np

        full = Geometry(**self.model_dump() | {"only": None})
        if sensors == full.per_mat:
            return full
        if sensors % 2 or not 2 <= sensors < full.per_mat:
            raise ValueError(f"a mat can be thinned to an even number of sensors up to {full.per_mat}")
        half_mm = full.sensors_mm[: full.per_mat // 2]  # the other half is this one turned
        off_wider_grid = np.rint(4 * half_mm[:, 1] / self.pitch_mm) % 3 != 0
        order = np.lexsort((np.hypot(*half_mm.T), off_wider_grid))
        half = order[: sensors // 2] if 2 * sensors <= full.per_mat else order[-sensors // 2 :]
        only = sorted([*half.tolist(), *(full.per_mat - 1 - half).tolist()])
        return Geometry(**self.model_dump() | {"only": tuple(only)})

    def denser(self, factor: float) -> "Geometry":
        """A mat of about the same size whose sensors are `factor` times closer and as much smaller."""
        grid = {"columns": 2 * round(self.columns * factor / 2), "rows": round(self.rows * factor), "only": None}
        sizes = {"pitch_mm": self.pitch_mm / factor, "disc_mm": self.disc_mm / factor}
        gain = {"counts_per_newton_per_s": self.counts_per_newton_per_s * factor**2}  # to use the ADC's range
        return Geometry(**self.model_dump() | grid | sizes | gain)


@lru_cache(maxsize=16)
def _sensors_mm(geometry: Geometry) -> "Doubles":
    import numpy as np

    column, row = np.divmod(geometry.places, geometry.rows)
    across = (column - (geometry.columns - 1) / 2) * np.sqrt(3) / 2
    along = row - (geometry.rows - 1) / 2 + np.where(column % 2, 0.25, -0.25)
    sensors_mm: Doubles = np.stack([across, along], axis=1) * geometry.pitch_mm
    sensors_mm.flags.writeable = False
    return sensors_mm
