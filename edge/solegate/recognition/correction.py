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
FIRST_LEVEL, LEVEL_STEP = 0.5, 0.125  # the rarities at which the gallery is held against the model
FEWEST_LEVELS, LEVELS_FITTED = 4, 12
# These two were chosen on real feet, in galleries of 15. docs/accuracy.md says whose.
SLOPES = (0.75, 1)  # of the gallery's tail against the model's. Outside these, it is taken for the work of a few pairs.
DOUBT = 1.2  # deviations, over the root of the number of guests: how far strangers may differ from the guests

_BINS = round(MAX_RARITY * BINS_PER_RARITY) + 1
_CORNERS = np.r_[0, np.arange(0.5, MAX_RARITY + 0.1, 0.25)]


@dataclass
class ImpostorTrials:
    """How many trials reached each of the model's rarities. Its size does not depend on their number."""

    counts: Indices = field(default_factory=lambda: np.zeros(_BINS, np.intp))

    def add(self, rarities: Floats) -> None:
        self.counts += np.bincount((rarities.ravel() * BINS_PER_RARITY + 0.5).astype(np.intp), minlength=_BINS)

    def share_reaching(self, rarity: float) -> float:
        return float(self.counts[round(rarity * BINS_PER_RARITY) :].sum() / max(self.counts.sum(), 1))

    def reached_by(self, share: float) -> float:
        """The rarity that no more than this share of the trials passed."""
        at_least = self.counts[::-1].cumsum()[::-1]
        return float(np.flatnonzero(at_least >= share * at_least[0])[-1] + 0.5) / BINS_PER_RARITY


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

    The work is in normal deviations, in which a tail is straight. A threshold must be as high as the model's, as what
    the trials reached, and as a straight tail through the highest rarities that the pairs vouch for.
    """
    rarities = np.arange(FIRST_LEVEL, measured_rarity(pairs), LEVEL_STEP, dtype=np.float64)
    if len(rarities) < FEWEST_LEVELS or not trials.counts.any():
        return Correction()
    levels, corners = _deviations(rarities), _deviations(_CORNERS[1:])
    reached = _deviations(np.array([max(trials.reached_by(10**-rarity), 0.1) for rarity in rarities]))
    tail = _tail(levels[-LEVELS_FITTED:], reached[-LEVELS_FITTED:], corners, guests=math.sqrt(2 * pairs))
    measured = np.interp(corners, levels, reached, left=-np.inf)
    needed = np.max([corners, measured, np.where(corners >= levels[-LEVELS_FITTED:][0], tail, -np.inf)], axis=0)
    if np.array_equal(needed, corners):
        return Correction()
    corrected = np.interp(corners, np.maximum.accumulate(needed), corners, left=corners[0] - 1)
    return Correction((0, *(-math.log10(math.erfc(each / 2**0.5) / 2) for each in corrected)))


def _tail(levels: Doubles, reached: Doubles, at: Doubles, guests: float) -> Doubles:
    """The straight line through what was reached. Where that is above the model, it is raised again for doubt."""
    slope = np.clip(np.polyfit(levels, reached, 1)[0], *SLOPES)
    doubt = np.clip(np.mean(reached - levels), 0, DOUBT / math.sqrt(guests))
    return np.asarray(reached.mean() + slope * (at - levels.mean()) + doubt)


def _deviations(rarities: Doubles) -> Doubles:
    """How far out on a normal distribution each rarity lies."""
    return np.array([-NormalDist().inv_cdf(10**-rarity) for rarity in rarities])
