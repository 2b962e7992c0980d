"""Dynamic time warping."""

import numpy as np
from numpy.typing import ArrayLike

from solegate.kernel import ffi, lib

MAX_SAMPLES = 1 << 16  # a full comparison of two such series takes about a second


def dtw(a: ArrayLike, b: ArrayLike, band: float | None = None) -> float:
    """The least sum of squared differences over all ways to stretch one finite series along the other.

    `band` is Sakoe and Chiba's: how far the path may stray from the diagonal, as a share of the shorter series.
    """
    longer, shorter = np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32)
    if len(longer) < len(shorter):
        longer, shorter = shorter, longer
    if longer.ndim != 1 or shorter.ndim != 1 or not len(shorter) or len(longer) > MAX_SAMPLES:
        raise ValueError(f"dtw needs two series of 1 to {MAX_SAMPLES} numbers, not {np.shape(a)} and {np.shape(b)}")
    if band is not None and not 0 <= band <= 1:
        raise ValueError(f"a band is a share between 0 and 1, not {band}")
    reach = len(shorter) if band is None else int(band * len(shorter))
    distance: float = lib.sg_dtw(
        ffi.from_buffer("float[]", longer), len(longer), ffi.from_buffer("float[]", shorter), len(shorter), reach
    )
    if distance < 0:
        raise MemoryError
    return distance
