"""What is kept of a patch of ridges."""

import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from solegate.arrays import Floats, Pixels
from solegate.errors import SolegateError
from solegate.kernel.minutiae import Print

DPI = 300  # ridges are 0.35 to 0.8 mm apart, which is 4 to 9 pixels: a finer scan adds work and little else
PX_PER_MM = DPI / 25.4
CELL_PX = 12
CELL_MM = CELL_PX / PX_PER_MM

_VERSION = 1
_HEADER = struct.Struct("<BIHH")  # version, minutiae, rows and columns of the flow
_UNITS = np.array([0.01, 0.01, 2 * np.pi / 65536, 1 / 65535], np.float32)  # of a point's four 16-bit numbers


@dataclass(frozen=True, eq=False)
class Minutiae:
    """The places where a ridge ends or forks, and the flow of the ridges between them.

    Ends and forks are not told apart, because pressure turns one into the other. Angles run from x towards y.
    """

    points: Floats  # in order of y: x_mm, y_mm, the direction in which the extra ridge runs, clarity from 0 to 1
    flow: Pixels  # for each cell of CELL_MM: the ridges' angle in 256ths of half a turn, and their clarity in 255ths

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def for_kernel(self) -> Print:
        return Print(self.points, self.flow, CELL_MM)

    def readable_mm2(self) -> float:
        """The area in which clear ridges keep their direction for several millimetres. Grain and blur never do."""
        if not self.flow.size:
            return 0
        doubled, clarity = self.flow[..., 0] * (2 * np.pi / 256), self.flow[..., 1] / 255
        cosine, sine = (cv2.blur(clarity * part(doubled), (7, 7)) for part in (np.cos, np.sin))
        return int(np.count_nonzero(np.hypot(cosine, sine) > 0.55)) * CELL_MM**2

    def to_bytes(self) -> bytes:
        numbers = np.rint(self.points / _UNITS).astype(np.int64).astype("<u2")  # an angle wraps round
        return b"".join(
            [_HEADER.pack(_VERSION, len(self), *self.flow.shape[:2]), numbers.tobytes(), self.flow.tobytes()]
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            version, count, rows, columns = _HEADER.unpack_from(data)
            if version != _VERSION:
                raise SolegateError(f"These minutiae are in format {version}, not {_VERSION}. Update this unit.")
            numbers = np.frombuffer(data, "<u2", 4 * count, _HEADER.size).reshape(count, 4)
            flow = np.frombuffer(data, np.uint8, offset=_HEADER.size + numbers.nbytes).reshape(rows, columns, 2)
        except (struct.error, ValueError):
            raise SolegateError("These minutiae are damaged. Enrol the sole again.") from None
        return cls(numbers * _UNITS, flow)
