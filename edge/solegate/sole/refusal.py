"""Telling a whole, bare sole from the other things that land on a scanner."""

import numpy as np

from solegate.errors import PoorCapture
from solegate.sole.imaging import blur, depth, inset, outline, regions, stretches
from solegate.sole.segment import WIDEST_FOOT
from solegate.sole.sole import MAX_LENGTH_MM, PX_PER_MM, Sole
from solegate.sole.toes import find_toes, lit_skin

ADVICE = {
    "empty_bed": "There is no foot on the glass. Stand still on it until the scan ends.",
    "half_foot": "Only part of a foot is on the glass. Put the whole sole down, heel and toes.",
    "hand": "This looks like a hand. Put a bare foot on the glass.",
    "shoe": "This looks like a shoe. Scan a bare foot.",
    "sock": "This looks like a sock. Scan a bare foot.",
    "not_a_foot": "This is not the size of a foot. Clear the glass, and check the scan's resolution.",
    "overexposed": "The scan is too bright to show the skin. Turn the scanner's brightness down.",
    "two_people": "These feet are not a pair. Scan one person at a time.",
}
MIN_LENGTH_MM = 130  # a child of two
MAX_CUT_MM = 55  # a heel that overhangs the glass by about 12 mm
MAX_BURNT_OUT = 0.25
FINGER_MM = 58  # toes reach 50
TOE_VALLEY_MM = 2


def refusal(reason: str) -> PoorCapture:
    return PoorCapture(reason, ADVICE[reason])


def flaw(sole: Sole, bed_mm: tuple[float, float]) -> str | None:
    """Why this is not a whole bare sole, if it is not."""
    if sole.length_mm > MAX_LENGTH_MM:
        return "not_a_foot"
    if sole.width_mm > WIDEST_FOOT * sole.length_mm or _overhangs(sole, bed_mm):
        return "hand" if _longest_digit_mm(sole) > FINGER_MM else "half_foot"
    if sole.length_mm < MIN_LENGTH_MM:
        return "not_a_foot"
    if np.count_nonzero(sole.pixels >= 250) > MAX_BURNT_OUT * np.count_nonzero(sole.mask):
        return "overexposed"
    if np.count_nonzero(find_toes(sole).valley_depths_mm >= TOE_VALLEY_MM) < 2:
        return "sock" if _is_knitted(sole) else "shoe"
    return None


def _longest_digit_mm(sole: Sole) -> float:
    """How far skin reaches from the parts that are too broad to be a finger or a toe."""
    radius = 17 * PX_PER_MM
    lit = regions(lit_skin(sole.pixels), 0)
    broad = inset(lit[0]) > radius if lit else np.zeros(1, bool)
    return float(depth(~broad)[sole.mask].max() - radius) / PX_PER_MM if broad.any() else 0


def _overhangs(sole: Sole, bed_mm: tuple[float, float]) -> bool:
    """Whether the edge of the glass cuts off much of the foot. Toes and the foot's side often just touch it."""
    points = outline(sole.mask)
    on_bed_mm = points @ sole.to_bed_mm[:2, :2].T + sole.to_bed_mm[:2, 2]
    at_edge = ((on_bed_mm < 1.5) | (on_bed_mm > np.subtract(bed_mm, 1.5))).any(axis=1)
    start = int(at_edge.argmin())  # so that no cut wraps round the end of the outline
    cuts = stretches(np.roll(at_edge, -start))
    extents_mm = (np.ptp(np.roll(points, -start, axis=0)[cut], axis=0) / PX_PER_MM for cut in cuts)
    return any(across > MAX_CUT_MM or along > 0.6 * sole.length_mm for across, along in extents_mm)


def _is_knitted(sole: Sole) -> bool:
    """Whether the surface looks like cloth, which has more contrast in its stitches than in its pattern.

    A shoe's tread is the other way round.
    """
    inner = inset(sole.mask) > 8 * PX_PER_MM
    smooth = blur(sole.pixels, 0.7 * PX_PER_MM)
    stitches, pattern = sole.pixels - smooth, smooth - blur(smooth, 2 * PX_PER_MM)
    return bool(np.abs(stitches[inner]).sum() > 2 * np.abs(pattern[inner]).sum())
