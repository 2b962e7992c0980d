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
_ALL_PHASES = np.ones(PHASES, np.float32)


def find_blanks(prints: Prints) -> Mask:
    """Mark the sensors that read nothing although they lie within a foot's reach, as (steps, sensors)."""
    across_mm, along_mm = prints.place_mm.transpose(2, 0, 1)
    near = (abs(across_mm) < REACH_ACROSS_MM) & (abs(along_mm) < REACH_ALONG_MM)
    return np.asarray(near & (_ALL_PHASES @ prints.pressure_kpa == 0))


def context(prints: Prints, blanks: Mask) -> Floats:
    """(blanks, CONTEXT): what hints at a blank's true reading, scaled to about one.

    That is its neighbours, where under the foot it lies, and the whole load, which sags while a dead sensor bears it.
    """
    step, sensor = np.nonzero(blanks)
    steps, sensors = blanks.shape
    coarse = np.zeros((steps, 1 + sensors, PARTS), np.float32)  # the first row stands for a neighbour that is missing
    coarse[:, 1:] = np.sqrt(prints.pressure_kpa.swapaxes(1, 2) @ _COARSE.T) / 5
    near = (1 + neighbours(prints.geometry))[sensor] + (1 + sensors) * step[:, None]
    around = coarse.reshape(-1, PARTS).take(near, axis=0)
    place = prints.place_mm[step, sensor] / 60
    whole = np.concatenate([np.sqrt(prints.load_n) / 8 - 2.5, 5 * prints.angle[:, None]], axis=1)
    return np.concatenate([around.reshape(-1, NEIGHBOURS * PARTS), place, abs(place), whole[step]], axis=1)
