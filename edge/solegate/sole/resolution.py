"""Noticing that a file states a wrong resolution.

A foot alone cannot show it: an adult's at three quarters of its size is a child's. The size of the glass can, and so
can a guest whom the foot matches at another size.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from solegate.sole.scan import Scan
from solegate.sole.sole import Sole

USUAL_DPI = (100, 150, 200, 240, 300, 400, 600, 1200)
# A5, A4, the glass that takes both A4 and Letter, Letter, Legal, A3, Tabloid, and the glass that takes the last two.
GLASSES_MM = ((148, 210), (210, 297), (216, 297), (216, 279), (216, 356), (297, 420), (279, 432), (297, 432))
GLASS_TOLERANCE = 0.01
SIZE_STEP = 1.03  # the matchers bear half of this
LEAST_SIZE_STEPS = 4  # 12%. Real feet measure the same to 3% from scan to scan.


def doubt_about(scan: Scan) -> str:
    """A sentence if the image's size suggests another resolution, and else nothing."""
    if dpi := _dpi_by_glass(scan):
        read_at = f"It is read at {scan.scanned_dpi:g} dpi"
        return f"{read_at}, but is a scanner's whole glass at {dpi}. If so, give --dpi {dpi}."
    return ""


def _dpi_by_glass(scan: Scan) -> int | None:
    """The usual resolution at which the image is a scanner's whole glass, if it is none at its stated one."""
    sides_mm = np.sort(scan.pixels.shape) / scan.px_per_mm

    def is_a_glass(dpi: float) -> bool:
        return bool(np.isclose(sides_mm * scan.scanned_dpi / dpi, GLASSES_MM, rtol=GLASS_TOLERANCE).all(axis=1).any())

    fitting = [] if is_a_glass(scan.scanned_dpi) else filter(is_a_glass, USUAL_DPI)
    return min(fitting, key=lambda dpi: abs(math.log(dpi / scan.scanned_dpi)), default=None)


def at_other_sizes(soles: Sequence[Sole], lengths_mm: Iterable[float]) -> Iterator[tuple[float, list[Sole]]]:
    """The soles enlarged or shrunk to each of these lengths that is clearly not theirs, with the factor."""
    steps = {round(math.log(length_mm / soles[0].length_mm, SIZE_STEP)) for length_mm in lengths_mm}
    for factor in (SIZE_STEP**step for step in sorted(steps) if abs(step) >= LEAST_SIZE_STEPS):
        yield factor, [_resized(sole, factor) for sole in soles]


def _resized(sole: Sole, factor: float) -> Sole:
    pixels, mask = (cv2.resize(each, None, fx=factor, fy=factor) for each in (sole.pixels, sole.mask.view(np.uint8)))
    return replace(sole, pixels=np.asarray(pixels * mask, np.uint8), mask=mask > 0, ridges=b"")
