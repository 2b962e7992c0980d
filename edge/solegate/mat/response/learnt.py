"""What a pair of mats has learnt, as it is stored. It holds no guest's key, and nothing of a single stride."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from solegate.arrays import Doubles
from solegate.mat.geometry import Geometry
from solegate.mat.response.gains import Gains
from solegate.mat.response.response import Response

_LEVELS = 0.25, 4  # beyond these a mat is broken, or its settings are wrong
_MOST_SPREAD = 0.0075  # with real steps under a cover that spreads twice as far, undoing more loses guests again


class LearntResponse(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    geometry: Geometry
    crossings: int = 0  # that it has seen
    comparisons: int = 0  # of an admitted guest's stride with their enrolment
    backwards: tuple[int, ...] = ()  # channels
    crosstalk: float = 0  # as measured here
    enrolled_crosstalk: float | None = None  # as the guests' enrolments show it
    # These are against the mats on which the guests enrolled. Levels and gains are logarithms.
    level: float = 0
    tilt: float = 0  # how far the first mat's level is above that, and the second's below
    spread: float = 0
    gain_means: tuple[float, ...] = ()  # for each channel
    gain_weights: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _fits_its_geometry(self) -> Self:
        channels, sizes = self.geometry.channels, {len(self.gain_means), len(self.gain_weights)}
        if not sizes <= {0, channels} or not set(self.backwards) <= set(range(channels)):
            raise ValueError("has channels that its mats have not")
        return self

    def response(self) -> Response:
        """The response to undo. Crosstalk that the enrolments have too is left in, or strides would not match them."""
        excess = 0 if self.enrolled_crosstalk is None else self.crosstalk - self.enrolled_crosstalk
        crosstalk = float(np.clip(excess, min(self.crosstalk, 0), max(self.crosstalk, 0)))
        level = np.exp([self.level + self.tilt, self.level - self.tilt]).clip(*_LEVELS)
        spread = float(np.clip(self.spread, -_MOST_SPREAD, _MOST_SPREAD))
        return Response(self.geometry, level, np.exp(self.gains().believed()), crosstalk, spread)

    def gains(self) -> Gains:
        return Gains(self._by_disc(self.gain_means), self._by_disc(self.gain_weights))

    def _by_disc(self, values: tuple[float, ...]) -> Doubles:
        return np.array(values or [0.0] * self.geometry.channels).reshape(2, self.geometry.per_mat)
