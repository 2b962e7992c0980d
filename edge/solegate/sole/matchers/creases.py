"""The pattern of creases, wrinkles and mottling over the whole sole, from a scan as coarse as 100 dpi.

Each pixel keeps one bit: whether the skin there is darker than close by. Light, gamma and a film of water change
contrast, and leave most of those bits alone. Two maps are compared in patches of 21 mm that may shift a little
against their neighbours, as skin does under load.
"""

import cv2
import numpy as np

from solegate.arrays import Mask
from solegate.kernel.creases import GRID, MAP_BYTES, PATCH, SHAPE, Moves, find_moves, match_maps, pack_map, unpack_skin
from solegate.sole.imaging import blur, inset
from solegate.sole.sole import PX_PER_MM, Sole

MAP_PX_PER_MM = 1.5  # so the map is 320 x 128 mm, and a patch moves up to 10 mm
FINE_MM, COARSE_MM = 0.4, 0.8  # passes wavelengths of about 2 to 5 mm, and none of the ridges
CONTRAST_MM = 1.5
FLAT = 0.06  # real skin is above 0.1 everywhere, wet or dry
MIN_READABLE = 0.6  # of the sole; scraps of skin are too easy to fit to anything
RIM_MM = 3  # the outline is for other matchers to judge
STIFFNESS = 1  # stiffer is a little better on still feet, and far worse on stretched ones
STRANGER = 0.12  # strangers stay below this on clean glass
BEHIND_TOES = slice(75, None)  # rows of the half-size skin
UNMOVED = 0.07  # share of that area by which outlines differ: under 0.05 for a still foot, 0.2 for two people


def crease_map(sole: Sole) -> tuple[Mask, Mask]:
    """Where the skin is darker than its surroundings, and where there is skin to read."""
    light = np.log(sole.pixels + np.float32(8))
    detail = blur(light, FINE_MM * PX_PER_MM) - blur(light, COARSE_MM * PX_PER_MM)
    # A deep crease or a glint would set every bit near it. Level the contrast, and filter again.
    level = detail / np.sqrt(blur(detail**2, CONTRAST_MM * PX_PER_MM) + 1e-6)
    detail = blur(level, FINE_MM / 2 * PX_PER_MM) - blur(level, COARSE_MM * PX_PER_MM)
    textured = blur(np.abs(detail), CONTRAST_MM * PX_PER_MM) > FLAT  # any two burnt-out areas would agree
    skin = sole.centred(inset(sole.mask) * textured, SHAPE, MAP_PX_PER_MM) > RIM_MM * PX_PER_MM
    return sole.centred(detail, SHAPE, MAP_PX_PER_MM) < 0, skin


def describe(sole: Sole) -> bytes:
    """The packed crease map and where it lay on the glass. Empty if too little of the sole is readable."""
    dark, skin = crease_map(sole)
    if skin.sum() / MAP_PX_PER_MM**2 < MIN_READABLE * sole.mask.sum() / PX_PER_MM**2:
        return b""
    return pack_map(dark, skin) + (sole.to_bed_mm @ sole.frame(SHAPE, MAP_PX_PER_MM)).tobytes()


def compare(probe: bytes, enrolled: bytes) -> float:
    """The correlation of the two maps: about 0.1 for strangers, and 0.5 for one foot."""
    maps = probe[:MAP_BYTES], enrolled[:MAP_BYTES]
    score = match_maps(*maps, STIFFNESS)
    return score if score < STRANGER else match_maps(*maps, STIFFNESS, _glass_moves(probe, enrolled))


def moves(probe: bytes, enrolled: bytes) -> Moves:
    """How each patch moves when two maps are matched: not at all, if either sole is unreadable."""
    if not (probe and enrolled):
        return np.zeros((*GRID, 2), np.int32)
    return find_moves(probe[:MAP_BYTES], enrolled[:MAP_BYTES], STIFFNESS, _glass_moves(probe, enrolled))


def _glass_moves(probe: bytes, enrolled: bytes) -> Moves | None:
    """The patch moves that would line up the glass itself. Limescale on it shows through, and matches any two soles.

    None if the outlines lie on each other too: then it is a foot that has not moved, and they are its own moves.
    """
    probe_to_bed, enrolled_to_bed = (np.frombuffer(each[MAP_BYTES:]).reshape(3, 3) for each in (probe, enrolled))
    to_enrolled = np.linalg.solve(enrolled_to_bed, probe_to_bed)[:2]
    skin, enrolled_skin = unpack_skin(probe[:MAP_BYTES]), unpack_skin(enrolled[:MAP_BYTES])
    laid_over = cv2.warpAffine(skin.view(np.uint8), to_enrolled * [1, 1, 0.5], skin.shape[::-1]) > 0
    if (laid_over ^ enrolled_skin)[BEHIND_TOES].sum() < UNMOVED * enrolled_skin[BEHIND_TOES].sum():
        return None
    centres = PATCH * (np.indices(GRID)[::-1].transpose(1, 2, 0) + 0.5)
    return np.ascontiguousarray(np.rint(centres @ to_enrolled[:, :2].T + to_enrolled[:, 2] - centres), np.int32)
