"""The pattern of creases, wrinkles and mottling over the whole sole, from a scan as coarse as 100 dpi.

Each pixel keeps one bit: whether the skin there is darker than close by. Light, gamma and a film of water change
contrast, and leave most of those bits alone. Two maps are compared in patches of 21 mm that may shift a little
against their neighbours, as skin does under load.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Mask
from solegate.kernel.creases import PATCH, Strips, match_maps, to_strips
from solegate.sole.imaging import blur, inset
from solegate.sole.sole import PX_PER_MM, Sole

MAP_PX_PER_MM = 1.5
SHAPE = (15 * PATCH, 6 * PATCH)  # 320 x 128 mm
FINE_MM, COARSE_MM = 0.4, 0.8  # passes wavelengths of about 2 to 5 mm, and none of the ridges
CONTRAST_MM = 1.5
RIM_MM = 3  # the outline is for other matchers to judge
STIFFNESS = 16
_BLANK = np.indices(SHAPE).sum(axis=0) % 2 == 0  # a chequerboard agrees with nothing


def crease_map(sole: Sole) -> tuple[Mask, Mask]:
    """Where the skin is darker than its surroundings, and where there is skin."""
    light = np.log(sole.pixels + np.float32(8))
    detail = blur(light, FINE_MM * PX_PER_MM) - blur(light, COARSE_MM * PX_PER_MM)
    # A deep crease or a glint would set every bit near it. Level the contrast, and filter again.
    level = detail / np.sqrt(blur(detail**2, CONTRAST_MM * PX_PER_MM) + 1e-6)
    detail = blur(level, FINE_MM / 2 * PX_PER_MM) - blur(level, COARSE_MM * PX_PER_MM)
    skin = sole.centred(inset(sole.mask), SHAPE, MAP_PX_PER_MM) > RIM_MM * PX_PER_MM
    return np.where(skin, sole.centred(detail, SHAPE, MAP_PX_PER_MM) < 0, _BLANK), skin


def describe(sole: Sole) -> bytes:
    return zlib.compress(np.stack([to_strips(plane) for plane in crease_map(sole)]).tobytes(), 1)


def compare(probe: bytes, enrolled: bytes) -> float:
    return overlay(probe, enrolled)[0]


def overlay(probe: bytes, enrolled: bytes) -> tuple[float, NDArray[np.int32]]:
    """The correlation of the two maps, and how far each patch of the probe moved to reach it."""
    (dark, skin), (enrolled_dark, enrolled_skin) = _planes(probe), _planes(enrolled)
    agreement, moves = match_maps(dark, skin, enrolled_dark, STIFFNESS)
    area = np.sqrt(float(np.bitwise_count(skin).sum()) * float(np.bitwise_count(enrolled_skin).sum()))
    return float(agreement / max(area, 1)), moves


def _planes(features: bytes) -> Strips:
    return np.frombuffer(zlib.decompress(features), np.uint32).reshape(2, -1, SHAPE[0])
