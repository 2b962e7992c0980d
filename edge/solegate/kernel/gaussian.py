"""Gaussian smoothing, at a cost that does not grow with sigma."""

import numpy as np

from solegate.arrays import Floats
from solegate.kernel import ffi, lib

MIN_SIGMA, MAX_SIGMA = 2, 1000  # pixels
MAX_SIDE = 1 << 15


def gaussian(image: Floats, sigma: float) -> Floats:
    """Blur an image with a Gaussian of `sigma` pixels. The image is taken to be zero beyond its edges."""
    if image.dtype != np.float32 or image.ndim != 2 or not all(0 < side <= MAX_SIDE for side in image.shape):
        raise ValueError(f"expected a float32 image, not {image.dtype} of shape {image.shape}")
    if not MIN_SIGMA <= sigma <= MAX_SIGMA:
        raise ValueError(f"sigma must be from {MIN_SIGMA} to {MAX_SIGMA} pixels, not {sigma}")
    smooth = np.empty(image.shape, np.float32)
    pixels = ffi.from_buffer("float[]", np.ascontiguousarray(image).data)
    if lib.sg_gaussian(pixels, ffi.from_buffer("float[]", smooth.data), *image.shape, sigma):
        raise MemoryError
    return smooth
