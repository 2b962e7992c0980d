"""One aligned sole: what the matchers read, and what an enrolment keeps."""

import io
import struct
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np
from PIL import Image

from solegate.arrays import Doubles, Floats, Mask, Pixels
from solegate.errors import SolegateError
from solegate.packing import pack, unpack

PX_PER_MM = 3
MAX_LENGTH_MM = 360  # shoe size 55
FORMAT = 1
JPEG_QUALITY = 92
_HEADER = struct.Struct("<B?6d")  # the oldest reader, whether it is a left foot, and `to_bed_mm`

Side = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Sole:
    """One sole, toes up and cut to its bounding box. A left foot is mirrored, so the big toe is always on the right."""

    side: Side
    pixels: Pixels
    mask: Mask
    to_bed_mm: Doubles  # 3 x 3, from (x, y, 1) in these pixels to where it lay on the scanner
    ridges: bytes = b""  # the ball's minutiae, if the scan was fine enough

    @property
    def length_mm(self) -> float:
        return len(self.mask) / PX_PER_MM

    @property
    def width_mm(self) -> float:
        return len(self.mask.T) / PX_PER_MM

    @property
    def centre(self) -> Floats:
        moments = cv2.moments(self.mask.view(np.uint8))
        return np.array([moments["m10"], moments["m01"]], np.float32) / np.float32(moments["m00"])

    def frame(self, shape: tuple[int, int], px_per_mm: float) -> Doubles:
        """The matrix from (x, y, 1) in a frame that is centred on this sole to the sole's own pixels."""
        step = PX_PER_MM / px_per_mm
        left, top = self.centre - step * np.array(shape[::-1]) / 2
        return np.array([[step, 0, left], [0, step, top], [0, 0, 1]])

    def centred(self, image: Floats, shape: tuple[int, int], px_per_mm: float) -> Floats:
        """An image of this sole, moved to the middle of a frame that is the same for every foot."""
        to_sole = self.frame(shape, px_per_mm)[:2]
        return np.asarray(cv2.warpAffine(image, to_sole, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(FORMAT, self.side == "left", *self.to_bed_mm[:2].ravel())
        pixels, mask = _encode(self.pixels, "JPEG", quality=JPEG_QUALITY), _encode(self.mask, "PNG")
        return pack([header, pixels, mask, self.ridges])

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        try:
            header, jpeg, png, ridges, *_ = unpack(packed)
            oldest_reader, left, *pose = _HEADER.unpack_from(header)
            if oldest_reader > FORMAT:
                raise SolegateError("This sole was enrolled by a newer Solegate. Update the program first.")
            pixels, mask = _decode(jpeg, "JPEG"), _decode(png, "PNG") > 0
            to_bed_mm = np.reshape([*pose, 0, 0, 1], (3, 3))
            if pixels.shape != mask.shape or not mask.any() or not abs(np.linalg.det(to_bed_mm)) > 0:
                raise ValueError("its parts do not fit")
        except (struct.error, OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise SolegateError("An enrolled sole is damaged. Enrol the guest again.") from None
        return cls("left" if left else "right", pixels, mask, to_bed_mm, ridges)


def _encode(image: Pixels | Mask, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, kind, optimize=True, **options)
    return file.getvalue()


def _decode(content: bytes, kind: str) -> Pixels:
    with Image.open(io.BytesIO(content), formats=[kind]) as image:
        if max(image.size) > MAX_LENGTH_MM * PX_PER_MM:
            raise ValueError("larger than any foot")
        return np.asarray(image.convert("L"))
