"""The ballprint: minutiae of the ridges under the big toe."""

from __future__ import annotations

from typing import TYPE_CHECKING

from solegate.arrays import Mask, Pixels
from solegate.sole.ridges.extract import find_minutiae
from solegate.sole.ridges.match import match_minutiae
from solegate.sole.ridges.minutiae import Minutiae

if TYPE_CHECKING:
    from solegate.sole.sole import Sole

MIN_MINUTIAE = 12
MIN_READABLE_MM2 = 50  # blurred noise reaches half of this, and a dry ball has ten to fifty times as much
# Balls come aligned by the foot's outline, so this much only allows for that alignment's error.
MAX_TURN_DEG = 35
MAX_SHIFT_MM = 15


def read_ball(pixels: Pixels, dpi: float, mask: Mask) -> bytes:
    """Find the ball's minutiae and pack them as bytes. Empty if too few ridges can be read to judge by."""
    minutiae = find_minutiae(pixels, dpi, mask)
    readable = len(minutiae) >= MIN_MINUTIAE and minutiae.readable_mm2() >= MIN_READABLE_MM2
    return minutiae.to_bytes() if readable else b""


def describe(sole: Sole) -> bytes:
    return sole.ridges


def compare(probe: bytes, enrolled: bytes) -> float:
    return match_minutiae(Minutiae.from_bytes(probe), Minutiae.from_bytes(enrolled), MAX_TURN_DEG, MAX_SHIFT_MM)
