"""Steps made comparable: stretched to one duration, and placed in the foot's own frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.geometry import Geometry
from solegate.mat.stride import FRAME_HZ, Step

PHASES = 20  # equal parts of the stance

# A toe may linger or not, so the stance is timed by all but the first and last of its impulse, with a margin.
_IMPULSE_SHARES = np.array([0.005, 0.995])
_EDGES = np.linspace(-0.03, 1.03, PHASES + 1)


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
    force_n = np.empty((len(steps), PHASES, geometry.per_mat), np.float32)
    stance_s = np.empty(len(steps), np.float32)
    for number, step in enumerate(steps):
        edges = _phase_edges(step.force_n)
        force_n[number] = shares(edges, len(step.force_n)) @ step.force_n
        stance_s[number] = (edges[-1] - edges[0]) / FRAME_HZ
    return locate(force_n * (4000 / np.pi / geometry.disc_mm**2), stance_s, geometry)


def locate(pressure_kpa: Floats, stance_s: Floats, geometry: Geometry) -> Prints:
    """Find each foot's centre and long axis from its moments. The root keeps one hot spot from deciding them."""
    weight = np.sqrt(pressure_kpa.max(axis=1)) + 1e-9
    weight /= weight.sum(axis=1, keepdims=True)
    # As complex numbers, a turn is a product and the second moments are one square.
    sensors = _sensors(geometry)
    offset = sensors - (weight @ sensors)[:, None]
    angle = np.angle(-np.vecdot(weight, offset * offset)) / -2
    place = offset * np.exp(1j * angle)[:, None]
    return Prints(pressure_kpa, stance_s, angle, place[..., None].view(np.float32), geometry)


def shares(edges: Doubles, frames: int) -> Floats:
    """(parts, frames): the matrix that averages frames between evenly spaced edges."""
    before = np.minimum(np.maximum(edges[:, None] - np.arange(frames), 0), 1).astype(np.float32)
    return np.asarray((before[1:] - before[:-1]) / float(edges[1] - edges[0]))


def _phase_edges(force_n: Floats) -> Doubles:
    impulse = np.zeros(len(force_n) + 1)
    np.cumsum(force_n.sum(axis=1) + 1e-6, out=impulse[1:])
    start, end = np.interp(_IMPULSE_SHARES * impulse[-1], impulse, np.arange(len(impulse)))
    return np.asarray(start + (end - start) * _EDGES)


@lru_cache(maxsize=16)
def sensor_share_mm2(geometry: Geometry) -> float:
    return float(geometry.size_mm.prod() / geometry.per_mat)


@lru_cache(maxsize=16)
def _sensors(geometry: Geometry) -> np.typing.NDArray[np.complex64]:
    return np.asarray(geometry.sensors_mm @ [1, 1j], np.complex64)
