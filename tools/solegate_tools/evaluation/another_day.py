"""A simulated return after a year: real strides, at another pace and weight."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import make_interp_spline

from solegate.mat.stride import Step, Stride

# Standard deviations of a logarithm. In the Gutenberg Gait Database (46 people, 8 to 17 months apart), a person's pace
# changed by 5.6% at the median and 16% at the 95th percentile, and their weight by 2.7% and 9.8%.
# These are sized by the 95th percentiles, and the whole change of pace is given to the stance time.
PACE_CHANGE, WEIGHT_CHANGE = 0.082, 0.05


@dataclass(frozen=True)
class AnotherDay:
    """How one person has changed, as factors."""

    duration: float
    weight: float

    @classmethod
    def after_a_year(cls, rng: np.random.Generator) -> "AnotherDay":
        return cls(rng.lognormal(0, PACE_CHANGE), rng.lognormal(0, WEIGHT_CHANGE))

    def stride(self, stride: Stride) -> Stride:
        return replace(stride, first=self._step(stride.first), second=self._step(stride.second))

    def _step(self, step: Step) -> Step:
        frames = len(step.force_n)
        times = np.linspace(0, frames - 1, round(frames * self.duration))
        force_n = self.weight * make_interp_spline(np.arange(frames), step.force_n, k=1)(times)
        return Step(force_n.astype(np.float32), step.start_s * self.duration, step.dead)
