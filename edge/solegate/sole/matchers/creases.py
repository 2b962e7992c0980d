"""The pattern of creases, wrinkles and mottling over the whole sole, from a scan as coarse as 100 dpi.

Each pixel keeps one bit: whether the skin there is darker than close by. Light, gamma and a film of water change
contrast, and leave most of those bits alone. Two maps are compared in patches of 21 mm that may shift a little
against their neighbours, as skin does under load.
"""

import numpy as np

from solegate.arrays import Mask
from solegate.kernel.creases import SHAPE, match_maps, pack_map
from solegate.sole.imaging import blur, inset
from solegate.sole.sole import PX_PER_MM, Sole

MAP_PX_PER_MM = 1.5  # so the map is 320 x 128 mm, and a patch moves up to 10 mm
FINE_MM, COARSE_MM = 0.4, 0.8  # passes wavelengths of about 2 to 5 mm, and none of the ridges
CONTRAST_MM = 1.5
RIM_MM = 3  # the outline is for other matchers to judge
STIFFNESS = 1  # stiffer is a little better on still feet, and far worse on stretched ones


def crease_map(sole: Sole) -> tuple[Mask, Mask]:
    """Where the skin is darker than its surroundings, and where there is skin."""
    light = np.log(sole.pixels + np.float32(8))
    detail = blur(light, FINE_MM * PX_PER_MM) - blur(light, COARSE_MM * PX_PER_MM)
    # A deep crease or a glint would set every bit near it. Level the contrast, and filter again.
    level = detail / np.sqrt(blur(detail**2, CONTRAST_MM * PX_PER_MM) + 1e-6)
    detail = blur(level, FINE_MM / 2 * PX_PER_MM) - blur(level, COARSE_MM * PX_PER_MM)
    skin = sole.centred(inset(sole.mask), SHAPE, MAP_PX_PER_MM) > RIM_MM * PX_PER_MM
    return sole.centred(detail, SHAPE, MAP_PX_PER_MM) < 0, skin


def describe(sole: Sole) -> bytes:
    return pack_map(*crease_map(sole))


def compare(probe: bytes, enrolled: bytes) -> float:
    """The correlation of the two maps: about 0.1 for strangers, and 0.5 for one foot."""
    return match_maps(probe, enrolled, STIFFNESS)
