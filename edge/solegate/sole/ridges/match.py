"""How alike two sets of minutiae are."""

import math

from solegate.kernel.minutiae import grow_pairing, likely_pairs
from solegate.sole.ridges.minutiae import Minutiae

SEEDS = 6  # more only give a stranger more tries


def match_minutiae(a: Minutiae, b: Minutiae, max_turn_deg: float = 60, max_shift_mm: float = math.inf) -> float:
    """Roughly the log of how much likelier the two are to be the same skin than not. Strangers score -10 to 15."""
    seeds = likely_pairs(a.for_kernel, b.for_kernel, SEEDS, math.radians(max_turn_deg), max_shift_mm)
    evidence, _ = grow_pairing(a.for_kernel, b.for_kernel, seeds)
    return evidence
