"""The width and position of bands across the foot, and its length, compared by Manhattan distance."""

import cv2
import numpy as np

from solegate.arrays import Floats
from solegate.sole.matchers.matcher import as_bytes, as_vector, likeness
from solegate.sole.sole import PX_PER_MM, Sole

BANDS = 15
TOE_BANDS = 2  # left out, because toes spread
MEASURES = 2 * (BANDS - TOE_BANDS) + 1


def edges_mm(sole: Sole) -> Floats:
    """The mean left and right edge of each band behind the toes, from the foot's axis."""
    left, right = sole.mask.argmax(axis=1), sole.mask.shape[1] - sole.mask[:, ::-1].argmax(axis=1)
    edges = (np.c_[left, right] - sole.centre[0]) * sole.mask.any(axis=1, keepdims=True) / PX_PER_MM
    return np.asarray(cv2.resize(edges.astype(np.float32), (2, BANDS), interpolation=cv2.INTER_AREA))[TOE_BANDS:]


def describe(sole: Sole) -> bytes:
    left, right = edges_mm(sole).T
    return as_bytes([*(right - left), *((left + right) / 2), sole.length_mm])


def compare(probe: bytes, enrolled: bytes) -> float:
    return likeness(np.abs(as_vector(probe) - as_vector(enrolled)).mean())
