"""From a method's own scores to how rarely an impostor reaches them."""

import math

import numpy as np

from solegate.arrays import Floats
from solegate.evidence import Evidence
from solegate.kernel.polyline import polyline
from solegate.schema import Strict

MAX_RARITY = 12.0


def measured_rarity(pairs: float) -> float:
    """The rarity that trials among so many pairs of people vouch for.

    Scores of one pair go together, so it is the pairs that count. By the rule of three, that is three in their number.
    """
    return math.log10(max(pairs / 3, 1))


class Calibration(Strict):
    """A rising line through (score, rarity), fitted to people held out of training. It is flat beyond its ends."""

    scores: tuple[float, ...]
    rarities: tuple[float, ...]
    measured_rarity: float  # beyond this the line is extrapolated
    genuine_rarities: tuple[float, ...]  # evenly spaced quantiles of what held-out guests reached

    def evidence(self, scores: Floats) -> Evidence:
        return Evidence(scores, polyline(scores, self.scores, self.rarities))

    def share_admitted(self, rarity: float) -> float:
        """The share of genuine captures that is expected to reach this rarity."""
        return float(np.mean(np.array(self.genuine_rarities) >= rarity))
