"""A convolution whose kernel changes from pixel to pixel."""

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Floats
from solegate.kernel import ffi, lib

SIDE = 24
STEP = 2
VECTOR_BYTES = 32

Complexes = NDArray[np.complex64]


def aligned(kernels: Floats) -> Floats:
    """A copy that starts on a whole vector, which numpy does not promise. Filtering with it is a fifth quicker."""
    memory = np.empty(kernels.nbytes + VECTOR_BYTES, np.uint8)
    copy = np.ndarray(kernels.shape, np.float32, memory.data, -memory.ctypes.data % VECTOR_BYTES)
    copy[:] = kernels
    return copy


def steered_filter(image: Floats, kernels: Floats, choices: NDArray[np.int32]) -> Complexes:
    """Filter an image, giving one response for each block of 2 x 2 pixels, from the kernel that `choices` names for it.

    `kernels` is (any, real and imaginary, SIDE, SIDE). The image is zero beyond its edges.
    """
    rows, columns = choices.shape
    if image.shape != (STEP * rows, STEP * columns) or kernels.shape[1:] != (2, SIDE, SIDE):
        raise ValueError(f"an image of {image.shape}, kernels of {kernels.shape} and {choices.shape} choices disagree")
    if choices.min() < 0 or choices.max() >= len(kernels):
        raise ValueError(f"a choice is not one of the {len(kernels)} kernels")
    out = np.empty((rows, columns), np.complex64)
    lib.sg_steered_filter(
        ffi.from_buffer("float[]", np.ascontiguousarray(np.pad(image, (SIDE - STEP) // 2), np.float32)),
        ffi.from_buffer("float[]", np.ascontiguousarray(kernels, np.float32)),
        ffi.from_buffer("int32_t[]", np.ascontiguousarray(choices, np.int32)),
        rows,
        columns,
        ffi.from_buffer("float[]", out),
    )
    return out
