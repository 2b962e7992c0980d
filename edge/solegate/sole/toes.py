"""The landmarks of the toes: their tips, and the valleys between them."""

from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from solegate.arrays import Floats, Indices, Mask, Pixels
from solegate.sole.imaging import blur, closed, disc, inset, opened, outline, stretches
from solegate.sole.sole import PX_PER_MM, Sole

FOREFOOT = 0.45  # of the length: the little toe's root lies before this
ROLLER_MM = 14  # a disc this large touches every toe, and enters no gap
MIN_VALLEY_MM = 1.5


@dataclass(frozen=True)
class Toes:
    """Up to five toe tips and the valleys between them, as (x, y) in the sole's pixels, from the big toe outwards."""

    tips: Floats
    valleys: Floats
    valley_depths_mm: Floats


_found: WeakKeyDictionary[Sole, Toes] = WeakKeyDictionary()


def find_toes(sole: Sole) -> Toes:
    """A sole's toes. Both its vetting and a matcher ask, so they are kept for as long as the sole is."""
    if sole not in _found:
        _found[sole] = _roll_round(sole)
    return _found[sole]


def _roll_round(sole: Sole) -> Toes:
    """Find the toes by rolling a disc round the forefoot. The valleys are the four deepest stretches that it misses."""
    forefoot = sole.pixels[: round(FOREFOOT * len(sole.pixels))]
    skin = np.logical_or.accumulate(lit_skin(forefoot))  # as seen from the front
    if not skin[-2].any():
        return Toes(np.empty((0, 2), np.float32), np.empty((0, 2), np.float32), np.empty(0, np.float32))
    edge = outline(skin)
    edge = edge[edge[:, 1] < len(skin) - 1]
    out_of_reach = inset(closed(skin, ROLLER_MM * PX_PER_MM))
    depths_mm = out_of_reach[edge[:, 1].astype(int), edge[:, 0].astype(int)] / PX_PER_MM
    valleys = _deepest(depths_mm)
    reach = np.linalg.norm(edge - sole.centre, axis=1)
    tips = [start + int(reach[start:end].argmax()) for start, end in pairwise([0, *valleys, len(edge)])]
    return Toes(edge[tips], edge[valleys], depths_mm[valleys])


def lit_skin(pixels: Pixels) -> Mask:
    """A sole's mask, cut along the shadows where toes touch."""
    smooth = blur(pixels, 0.5 * PX_PER_MM)
    surroundings = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, disc(2 * PX_PER_MM))
    return opened((pixels > 0) & (smooth > 0.8 * surroundings), 2 * PX_PER_MM)


def _deepest(depths_mm: Floats) -> Indices:
    bottoms = np.array([stretch[depths_mm[stretch].argmax()] for stretch in stretches(depths_mm > 1)], np.intp)
    bottoms = bottoms[depths_mm[bottoms] >= MIN_VALLEY_MM]
    return np.sort(bottoms[np.argsort(-depths_mm[bottoms])[:4]])
