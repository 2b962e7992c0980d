"""The ball under the big toe, where the ridges are read."""

from dataclasses import replace

import cv2
import numpy as np

from solegate.arrays import Doubles, Mask, Pixels
from solegate.sole.align import resample
from solegate.sole.imaging import outline
from solegate.sole.matchers.minutiae import read_ball
from solegate.sole.scan import Scan
from solegate.sole.sole import PX_PER_MM, Sole

CENTRE = (0.72, 0.28)  # shares of the width and length; the paper's (3/4, 1/4) takes in the toe's root
SIDE_MM = 55
MIN_DPI = 250  # ridges are 0.5 mm apart, and need five pixels each


def with_ridges(sole: Sole, scan: Scan, origin_mm: tuple[float, float] = (0, 0)) -> Sole:
    """The sole with its minutiae, if the scan is fine enough. `origin_mm` is where the scan starts on the bed."""
    if scan.dpi < MIN_DPI:
        return sole
    pixels, mask = cut_ball(sole, scan, origin_mm)
    return replace(sole, ridges=read_ball(pixels, scan.dpi, mask))


def cut_ball(sole: Sole, scan: Scan, origin_mm: tuple[float, float] = (0, 0)) -> tuple[Pixels, Mask]:
    """Cut out the ball's pixels and skin mask at the scan's own resolution, turned and mirrored as the sole is."""
    left, top = _corner(sole)
    step = PX_PER_MM / scan.px_per_mm
    to_sole = np.array([[step, 0, left], [0, step, top], [0, 0, 1]])
    to_scan_mm = sole.to_bed_mm @ to_sole
    to_scan_mm[:2, 2] -= origin_mm
    side = round(SIDE_MM * scan.px_per_mm)
    mask = resample(sole.mask.view(np.uint8), 1, to_sole, (side, side), cv2.INTER_NEAREST) > 0
    return resample(scan.pixels, scan.px_per_mm, to_scan_mm, (side, side)), mask


def ball_outline_mm(sole: Sole) -> Doubles:
    """Points round the ball's skin, where they lay on the bed."""
    left, top = _corner(sole)
    side = SIDE_MM * PX_PER_MM
    points = outline(np.ascontiguousarray(sole.mask[top : top + side, left : left + side])) + np.array([left, top])
    return np.asarray(points @ sole.to_bed_mm[:2, :2].T + sole.to_bed_mm[:2, 2])


def _corner(sole: Sole) -> tuple[int, int]:
    left, top = np.multiply(CENTRE, sole.mask.shape[::-1]) - SIDE_MM * PX_PER_MM / 2
    return max(0, round(left)), max(0, round(top))
