"""From a foot lying anyhow on the bed to a right foot with its toes up."""

import cv2
import numpy as np

from solegate.arrays import Doubles, Floats, Mask, Pixels
from solegate.sole.imaging import blur, outline
from solegate.sole.scan import Scan
from solegate.sole.sole import PX_PER_MM, Sole


def align(scan: Scan, foot: Mask, mask_px_per_mm: float) -> Sole:
    points_mm = (outline(foot) + 0.5) / mask_px_per_mm
    down = _long_axis(points_mm)
    if _is_upside_down(points_mm, down):
        down = -down
    across = np.array([down[1], -down[0]])
    left = _big_toe_offset(points_mm, across, down) < 0
    axes = np.c_[-across if left else across, down]
    upright_mm = points_mm @ axes
    to_bed_mm = np.r_[np.c_[axes / PX_PER_MM, axes @ upright_mm.min(axis=0)], [[0, 0, 1]]]
    width, height = (round(side * PX_PER_MM) + 1 for side in np.ptp(upright_mm, axis=0))
    pixels = resample(scan.pixels, scan.px_per_mm, to_bed_mm, (width, height))
    mask = resample((255 * blur(foot, 0.7)).astype(np.uint8), mask_px_per_mm, to_bed_mm, (width, height)) > 127
    return Sole("left" if left else "right", pixels * mask, mask, to_bed_mm)


def resample(
    image: Pixels, px_per_mm: float, to_bed_mm: Doubles, size: tuple[int, int], how: int = cv2.INTER_CUBIC
) -> Pixels:
    """Resample an image so that pixel (x, y) of the result shows the point `to_bed_mm @ (x, y, 1)` of the bed."""
    to_image = px_per_mm * to_bed_mm[:2] - [0, 0, 0.5]
    flags = how | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, to_image, size, flags=flags))


def _long_axis(points: Floats) -> Doubles:
    """The direction of the foot's long axis, from the ellipse that best fits its convex hull.

    The hull does not change with the gaps between toes, or a dim arch.
    """
    moments = cv2.moments(cv2.convexHull(points))
    angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    return np.array([np.cos(angle), np.sin(angle)])


def _band(points: Floats, across: Doubles, down: Doubles, start: float, end: float) -> Doubles:
    """Where the outline lies across the foot, between two shares of its length."""
    along = points @ down
    share = (along - along.min()) / np.ptp(along)
    return np.asarray(points[(share >= start) & (share <= end)] @ across)


def _is_upside_down(points: Floats, down: Doubles) -> bool:
    """Whether `down` points to the toes instead of the heel. The ball is wider than the heel."""
    across = np.array([down[1], -down[0]])
    return bool(np.ptp(_band(points, across, down, 0.15, 0.35)) < np.ptp(_band(points, across, down, 0.65, 0.85)))


def _big_toe_offset(points: Floats, across: Doubles, down: Doubles) -> float:
    """How far the front of the foot lies from the ball's middle, along `across`.

    The toes get shorter towards the outside, so its sign gives the side of the big toe.
    """
    front, ball = _band(points, across, down, 0, 0.07), _band(points, across, down, 0.15, 0.35)
    return float(front.min() + front.max() - ball.min() - ball.max()) / 2
