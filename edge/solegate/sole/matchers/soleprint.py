"""How much edges vary in each of 288 blocks of the middle of the sole, compared by Euclidean distance."""

import cv2
import numpy as np

from solegate.arrays import Floats
from solegate.sole.matchers.matcher import as_bytes, as_vector, likeness
from solegate.sole.sole import PX_PER_MM, Sole

SIZE = (300, 600)
GRID = (12, 24)
RIM_MM = 3
_Y, _X = np.mgrid[-2:3, -2:3]
PREWITT = [np.sign(slope).astype(np.float32) for slope in (_X, _Y, _X + _Y, _X - _Y)]


def edges(sole: Sole) -> Floats:
    """The strength of edges in the middle three fifths of the foot, taking the strongest of four directions.

    Each row is stretched from rim to rim. The paper's inscribed rectangle hangs on the one narrowest row.
    """
    rows = np.linspace(0.2 * len(sole.mask), 0.8 * len(sole.mask), SIZE[1])
    band = sole.mask[rows.astype(int)]
    rims = np.c_[band.argmax(axis=1), band.shape[1] - band[:, ::-1].argmax(axis=1)].astype(np.float32)
    left, right = cv2.blur(rims, (1, SIZE[1] // 10), borderType=cv2.BORDER_REPLICATE).T
    columns = np.linspace(left + RIM_MM * PX_PER_MM, right - RIM_MM * PX_PER_MM, SIZE[0], axis=1, dtype=np.float32)
    region = cv2.remap(sole.pixels, columns, np.tile(rows[:, None], SIZE[0]).astype(np.float32), cv2.INTER_LINEAR)
    normal = (region.astype(np.float32) - np.float32(region.mean())) / np.float32(region.std() + 1)
    return np.asarray(np.max([np.abs(cv2.filter2D(normal, -1, kernel)) for kernel in PREWITT], axis=0))


def describe(sole: Sole) -> bytes:
    strength = edges(sole)
    mean, square = (cv2.resize(power, GRID, interpolation=cv2.INTER_AREA) for power in (strength, strength**2))
    log_variance = np.log(square - mean**2 + 1e-3)  # or a few deep creases would outweigh all else
    return as_bytes((log_variance - log_variance.mean()) / (log_variance.std() + 1e-3))


def compare(probe: bytes, enrolled: bytes) -> float:
    return likeness(float(np.linalg.norm(as_vector(probe) - as_vector(enrolled))))
