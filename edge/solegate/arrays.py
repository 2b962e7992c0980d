"""Names for the array types that cross module boundaries."""

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int16]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Pixels = NDArray[np.uint8]
Packed = NDArray[np.int8]  # rows of bytes, which only their maker can read
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
