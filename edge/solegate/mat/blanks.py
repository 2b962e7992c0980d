"""Sensors that read nothing where a foot could be. Most lie beside it or under its arch, but some are dead."""

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.mat.health import neighbours
from solegate.mat.prints import PHASES, Prints, shares

REACH_ACROSS_MM, REACH_ALONG_MM = 80, 180  # from its centre, of the largest foot
NEIGHBOURS = 6
PARTS = 5  # of the stance, in which a neighbour is seen
CONTEXT = NEIGHBOURS * PARTS + PHASES + 5

_COARSE = shares(np.linspace(0, PHASES, PARTS + 1), PHASES)


def find_blanks(prints: Prints) -> Mask:
    """Mark the sensors that read nothing although they lie within a foot's reach, as (steps, sensors)."""
    across_mm, along_mm = prints.place_mm.transpose(2, 0, 1)
    near = (abs(across_mm) < REACH_ACROSS_MM) & (abs(along_mm) < REACH_ALONG_MM)
    return np.asarray(near & (prints.pressure_kpa.max(axis=1) == 0))


def context(prints: Prints, blanks: Mask) -> Floats:
    """(blanks, CONTEXT): what hints at a blank's true reading, scaled to about one.

    That is its neighbours, where under the foot it lies, and the whole load, which sags while a dead sensor bears it.
    """
    step, sensor = np.nonzero(blanks)
    near = neighbours(prints.geometry)[sensor]
    coarse = np.sqrt(_COARSE @ prints.pressure_kpa) / 5
    around = coarse[step[:, None], :, near] * (near >= 0)[..., None]
    place = prints.place_mm[step, sensor] / 60
    whole = np.concatenate([np.sqrt(prints.load_n) / 8 - 2.5, 5 * prints.angle[:, None]], axis=1)
    return np.concatenate([around.reshape(-1, NEIGHBOURS * PARTS), place, abs(place), whole[step]], axis=1)
