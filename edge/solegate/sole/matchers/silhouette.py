"""The distance from the centre to the outline, all the way round, compared by dynamic time warping."""

import cv2
import numpy as np

from solegate.arrays import Floats
from solegate.kernel.dtw import dtw
from solegate.sole.imaging import closed, outline
from solegate.sole.matchers.matcher import as_bytes, as_vector, likeness
from solegate.sole.sole import PX_PER_MM, Sole

SAMPLES = 256
BAND = 0.05
TOE_GAP_MM = 12  # spread toes cost the paper's silhouette most of its accuracy, so gaps up to this wide are bridged


def contour_mm(sole: Sole) -> Floats:
    """Evenly spaced points round the outline, measured from the sole's centre and starting behind the heel."""
    points = (outline(closed(sole.mask, TOE_GAP_MM / 2 * PX_PER_MM)) - sole.centre) / PX_PER_MM
    along = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
    even = np.linspace(0, along[-1], SAMPLES)
    return np.stack([np.interp(even, along, axis) for axis in points.T], axis=1).astype(np.float32)


def describe(sole: Sole) -> bytes:
    points = contour_mm(sole)
    # The outline's length and area, each as the radius of a circle, so that every feature is in millimetres.
    size_mm = cv2.arcLength(points, closed=True) / (2 * np.pi), np.sqrt(cv2.contourArea(points) / np.pi)
    return as_bytes([*np.linalg.norm(points, axis=1), *size_mm])


def compare(probe: bytes, enrolled: bytes) -> float:
    a, b = as_vector(probe), as_vector(enrolled)
    warped_mm = np.sqrt(dtw(a[:SAMPLES], b[:SAMPLES], BAND) / SAMPLES)
    return likeness(warped_mm + 0.25 * np.abs(a[SAMPLES:] - b[SAMPLES:]).sum())
