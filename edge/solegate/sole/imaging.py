"""The few image operations that several stages share."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from solegate.arrays import Floats, Indices, Mask, Pixels

SMALL_RADIUS_PX = 8  # up to here, sliding a disc is quicker than measuring every distance
MAX_REGIONS = 24  # two feet whose toes all stand apart are 12

Sink = Callable[[str, Pixels | Mask], None]
"""Receives each stage's picture with its title."""


def discard(title: str, picture: Pixels | Mask) -> None:
    """A sink that ignores every picture."""


def shrink(pixels: Pixels, scale: float) -> Pixels:
    """Scale by averaging. Halving comes first, because OpenCV has a far quicker route for it."""
    while scale <= 0.5 and min(pixels.shape) >= 2:
        pixels, scale = halved(pixels), 2 * scale
    return np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def halved(pixels: Pixels, times: int = 1) -> Pixels:
    """Average each 2 x 2 pixels into one, so many times over. An odd last row or column is dropped."""
    for _ in range(times):
        rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
        if not rows * columns:
            return np.empty((rows, columns), np.uint8)
        pixels = np.asarray(
            cv2.resize(pixels[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
        )
    return pixels


def blur(image: Pixels | Floats | Mask, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32, copy=False), (0, 0), sigma_px))


def disc(radius_px: float) -> Pixels:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius_px) + 1,) * 2))


def depth(mask: Mask) -> Floats:
    """How many pixels each one lies inside the mask."""
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5))


def inset(mask: Mask) -> Floats:
    """Like `depth`, but the edge of the image also counts as the edge of the mask."""
    return depth(np.pad(mask, 1))[1:-1, 1:-1]


def opened(mask: Mask, radius_px: float) -> Mask:
    """The mask without the parts in which a disc of this radius does not fit."""
    if radius_px <= SMALL_RADIUS_PX:
        return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _within(radius_px))).view(np.bool_)
    return depth(depth(mask) <= radius_px) <= radius_px


def closed(mask: Mask, radius_px: float) -> Mask:
    """The mask with every gap filled in which a disc of this radius does not fit."""
    margin = round(radius_px) + 2
    return depth(depth(~np.pad(mask, margin)) <= radius_px)[margin:-margin, margin:-margin] > radius_px


def regions(mask: Mask, min_area_px: float) -> list[Mask]:
    """The connected parts with their holes filled, largest first."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = sorted((c for c in contours if cv2.contourArea(c) >= min_area_px), key=cv2.contourArea, reverse=True)
    return [cv2.drawContours(np.zeros(mask.shape, np.uint8), [c], 0, 1, cv2.FILLED) > 0 for c in large[:MAX_REGIONS]]


def outline(mask: Mask) -> Floats:
    """The (x, y) of each pixel round the largest part, anticlockwise on the screen, from its lowest point."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = max(contours, key=cv2.contourArea)[:, 0].astype(np.float32)
    lowest = np.flatnonzero(points[:, 1] == points[:, 1].max())
    return np.roll(points, -lowest[len(lowest) // 2], axis=0)


def stretches(along: Mask) -> list[Indices]:
    """The indices of each unbroken run of True."""
    runs = np.split(np.arange(len(along)), np.flatnonzero(np.diff(along)) + 1)
    return [run for run in runs if along[run].any()]


@cache
def _within(radius_px: float) -> Pixels:
    """The pixels that `depth` puts within this radius of the middle one."""
    around = np.pad(np.zeros((1, 1), np.bool_), int(radius_px), constant_values=True)
    return (depth(around) <= radius_px).view(np.uint8)
