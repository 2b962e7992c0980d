"""How much less rare a score is among a door's own guests than its model says."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np

from solegate.arrays import Doubles, Floats, Indices
from solegate.kernel.polyline import polyline
from solegate.models.calibration import MAX_RARITY, measured_rarity

BINS_PER_RARITY = 50
FIRST_LEVEL, LEVEL_STEP = 1.0, 0.25  # the rarities at which the gallery is held against the model
# Strangers are other people than the guests. Where the model misfits, the guests' figure is off by up to this many
# deviations over the root of their number: on real feet, two galleries of 22 differed by up to 0.3.
DOUBT = 1.6

_BINS = round(MAX_RARITY * BINS_PER_RARITY) + 1
_CORNERS = np.r_[0, np.arange(0.5, MAX_RARITY + 0.1, 0.25)]


@dataclass
class ImpostorTrials:
    """How many trials reached each of the model's rarities. Its size does not depend on their number."""

    counts: Indices = field(default_factory=lambda: np.zeros(_BINS, np.intp))

    def add(self, rarities: Floats) -> None:
        """Count trials. Most lie far below any threshold, and only their number matters."""
        high = rarities[rarities >= FIRST_LEVEL]
        self.counts += np.bincount(np.rint(high * BINS_PER_RARITY).astype(np.intp), minlength=_BINS)
        self.counts[0] += rarities.size - len(high)

    def reached_by(self, share: float) -> float:
        """The highest rarity that this share of the trials reached."""
        at_least = self.counts[::-1].cumsum()[::-1]
        return float(np.flatnonzero(at_least >= share * at_least[0])[-1] / BINS_PER_RARITY)


@dataclass(frozen=True)
class Correction:
    """A rising line from the model's rarity to the one that holds at this door, which is never the higher."""

    rarities: tuple[float, ...] = tuple(_CORNERS)  # at each corner

    def apply(self, rarity: Floats) -> Floats:
        return polyline(rarity, _CORNERS, self.rarities) if self._changes else rarity

    def needed(self, rarity: float) -> float:
        """The model's rarity that is worth `rarity` here."""
        return float(np.interp(rarity, self.rarities, _CORNERS))

    @cached_property
    def _changes(self) -> bool:
        return self != Correction()


def fit_correction(trials: ImpostorTrials, pairs: int) -> Correction:
    """Fit the line to trials among so many pairs of guests.

    On a normal tail, a model that misfits the guests moves all their scores by about as many deviations. That shift is
    measured at each rarity which the pairs vouch for. Each takes the largest so far, and the last holds beyond them.
    """
    levels = np.arange(FIRST_LEVEL, measured_rarity(pairs), LEVEL_STEP, dtype=np.float64)
    if not len(levels) or not trials.counts.any():
        return Correction()
    reached = np.array([trials.reached_by(10**-level) for level in levels])
    shifts = np.maximum.accumulate(np.subtract(_deviations(np.maximum(reached, levels)), _deviations(levels)))
    if not shifts.any():
        return Correction()
    shifts += np.minimum(shifts, DOUBT / (2 * pairs) ** 0.25)
    corners = _deviations(_CORNERS[1:])
    corrected = corners - np.interp(corners, _deviations(levels) + shifts, shifts)
    return Correction((0, *(-math.log10(math.erfc(each / 2**0.5) / 2) for each in corrected)))


def _deviations(rarities: Doubles) -> Doubles:
    """How far out on a normal distribution each rarity lies."""
    return np.array([-NormalDist().inv_cdf(10**-rarity) for rarity in rarities])
