"""Sensors that read nothing beside others that are loaded. Most lie off the foot or under its arch; some are dead."""

from functools import lru_cache

import numpy as np

from solegate.arrays import Floats, Indices, Mask
from solegate.mat.geometry import Geometry
from solegate.mat.prints import PHASES, Prints, shares

NEIGHBOURS = 6
PARTS = 5  # of the stance, in which a neighbour is seen
CONTEXT = NEIGHBOURS * PARTS + PHASES + 5


def find_blanks(prints: Prints) -> Mask:
    """(steps, sensors)"""
    touched = prints.pressure_kpa.max(axis=1) > 0
    sensors, fitted = _neighbours(prints.geometry)
    return np.asarray((touched[:, sensors] & fitted).any(axis=2) & ~touched)


def context(prints: Prints, blanks: Mask) -> Floats:
    """(blanks, CONTEXT): what hints at a blank's true reading, scaled to about one.

    That is its neighbours, where under the foot it lies, and the whole load, which sags while a dead sensor bears it.
    """
    step, sensor = np.nonzero(blanks)
    sensors, fitted = _neighbours(prints.geometry)
    coarse = np.sqrt(shares(PHASES, PARTS) @ prints.pressure_kpa) / 5
    around = coarse[step[:, None], :, sensors[sensor]] * fitted[sensor, :, None]
    place = prints.place_mm[step, sensor] / 60
    whole = np.concatenate([np.sqrt(prints.load_n) / 8 - 2.5, 5 * prints.angle[:, None]], axis=1)
    return np.concatenate([around.reshape(-1, NEIGHBOURS * PARTS), place, abs(place), whole[step]], axis=1)


@lru_cache(maxsize=16)
def _neighbours(geometry: Geometry) -> tuple[Indices, Mask]:
    """(sensors, NEIGHBOURS), clockwise from ahead: the sensor there, and whether there is one."""
    bearing = np.linspace(0, 2 * np.pi, NEIGHBOURS, endpoint=False)
    wanted_mm = geometry.sensors_mm[:, None] + geometry.pitch_mm * np.c_[np.sin(bearing), np.cos(bearing)]
    off_mm = np.linalg.norm(wanted_mm[:, :, None] - geometry.sensors_mm, axis=3)
    return off_mm.argmin(axis=2), off_mm.min(axis=2) < geometry.pitch_mm / 2
