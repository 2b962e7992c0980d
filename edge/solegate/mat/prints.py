"""Steps made comparable: stretched to one duration, and placed in the foot's own frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.kernel.steps import average_phases, locate_feet
from solegate.mat.geometry import Geometry
from solegate.mat.stride import FRAME_HZ, Step

PHASES = 20  # equal parts of the stance

# A toe may linger or not, so the stance is timed by all but the first and last of its impulse, with a margin.
_LEFT_OUT, _MARGIN = 0.005, 0.03


@dataclass(frozen=True, eq=False)
class Prints:
    """Any number of steps on one mat. The first axis of every array counts them."""

    pressure_kpa: Floats  # (steps, PHASES, sensors)
    stance_s: Floats
    angle: Floats  # of the foot's long axis, in radians to the right of the way ahead
    place_mm: Floats  # (steps, sensors, 2): of each sensor from the foot's centre, to its right and towards its toes
    geometry: Geometry

    @property
    def load_n(self) -> Floats:
        """(steps, PHASES): the whole force, as if each sensor's pressure held over its share of the mat."""
        load_n: Floats = self.pressure_kpa.sum(axis=2) * (sensor_share_mm2(self.geometry) / 1000)
        return load_n


def prints_of(steps: Sequence[Step], geometry: Geometry) -> Prints:
    force_n, frames = average_phases([step.force_n for step in steps], geometry.per_mat, PHASES, _LEFT_OUT, _MARGIN)
    return locate(force_n * (4000 / np.pi / geometry.disc_mm**2), frames / np.float32(FRAME_HZ), geometry)


def locate(pressure_kpa: Floats, stance_s: Floats, geometry: Geometry) -> Prints:
    """Find each foot's centre and long axis from its moments. The root keeps one hot spot from deciding them."""
    return Prints(pressure_kpa, stance_s, *locate_feet(pressure_kpa, geometry.sensors_mm), geometry)


def shares(edges: Doubles, frames: int) -> Floats:
    """(parts, frames): the matrix that averages frames between evenly spaced edges."""
    before = np.minimum(np.maximum(edges[:, None] - np.arange(frames), 0), 1).astype(np.float32)
    return np.asarray((before[1:] - before[:-1]) / float(edges[1] - edges[0]))


@lru_cache(maxsize=16)
def sensor_share_mm2(geometry: Geometry) -> float:
    return float(geometry.size_mm.prod() / geometry.per_mat)
