"""`numpy.interp` for thousands of values at once."""

import numpy as np
from numpy.typing import ArrayLike

from solegate.arrays import Floats
from solegate.kernel import ffi, lib


def polyline(x: ArrayLike, corners_x: ArrayLike, corners_y: ArrayLike) -> Floats:
    """Evaluate at `x` the line through rising corners, flat beyond its ends. A NaN counts as lying before the first."""
    xs, ys, values = (np.ascontiguousarray(each, np.float32) for each in (corners_x, corners_y, x))
    if xs.ndim != 1 or xs.shape != ys.shape or not len(xs):
        raise ValueError("expected as many corners in x as in y, and at least one")
    heights = np.empty_like(values)
    xs_at, ys_at, values_at, heights_at = (ffi.from_buffer("float[]", each) for each in (xs, ys, values, heights))
    lib.sg_polyline(xs_at, ys_at, len(xs), values_at, heights_at, values.size)
    return heights
