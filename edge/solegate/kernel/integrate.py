"""Running sums of ADC counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Counts
from solegate.kernel import ffi, lib

MAX_SCANS = 65_536  # the first sum of more could overflow
MAX_CHANNELS = 4096  # the kernel keeps a few rows on its stack
_CACHE_LINE = 64


def running_sums(counts: Counts, every: int = 1) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The sum of each channel so far, and the sum of those sums, after every `every` scans."""
    scans, channels = counts.shape
    if counts.dtype != np.int16 or scans > MAX_SCANS or not 0 < channels <= MAX_CHANNELS or every < 1:
        raise ValueError(f"cannot sum {counts.dtype} counts of shape {counts.shape} every {every} scans")
    first, second = _aligned(scans // every, channels, np.int32), _aligned(scans // every, channels, np.int64)
    source = ffi.from_buffer("int16_t[]", np.ascontiguousarray(counts))
    lib.sg_running_sums(
        source, scans, channels, every, ffi.from_buffer("int32_t[]", first), ffi.from_buffer("int64_t[]", second)
    )
    return first, second


def _aligned(rows: int, columns: int, dtype: type[np.signedinteger[Any]]) -> NDArray[Any]:
    """An uninitialised array that starts on a cache line.

    The kernel's time goes on its stores, and numpy's own alignment would split half of them over cache lines.
    """
    spare = np.empty(rows * columns + _CACHE_LINE, dtype)
    skip = -int(ffi.cast("uintptr_t", ffi.from_buffer(spare))) % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + rows * columns].reshape(rows, columns)
