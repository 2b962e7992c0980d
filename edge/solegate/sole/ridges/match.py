"""How alike two sets of minutiae are."""

import math

from solegate.kernel.minutiae import Print, grow_pairing, likely_pairs
from solegate.sole.ridges.minutiae import CELL_MM, Minutiae

SEEDS = 24


def match_minutiae(a: Minutiae, b: Minutiae, max_turn_deg: float = 60, max_shift_mm: float = math.inf) -> float:
    """Roughly the log of how much likelier the two are to be the same skin than not. Strangers score near 0."""
    first, second = Print(a.points, a.flow, CELL_MM), Print(b.points, b.flow, CELL_MM)
    seeds = likely_pairs(first, second, SEEDS, math.radians(max_turn_deg), max_shift_mm)
    # A minutia that only one print has tells against the match only when it is looked for in the other.
    there, _ = grow_pairing(first, second, seeds)
    back, _ = grow_pairing(second, first, seeds[:, ::-1])
    return (there + back) / 2
