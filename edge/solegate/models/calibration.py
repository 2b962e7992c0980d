"""From a method's own scores to how rarely an impostor reaches them."""

import numpy as np

from solegate.arrays import Floats
from solegate.evidence import Evidence
from solegate.kernel.polyline import polyline
from solegate.schema import Strict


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
