"""Steps made comparable: stretched to one duration, and placed in the foot's own frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Floats
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Step

PHASES = 20  # equal parts of the stance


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
    force_n = np.array([shares(len(step.force_n), PHASES) @ step.force_n for step in steps], np.float32)
    stance_s = np.array([step.stance_s for step in steps], np.float32)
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


@lru_cache(maxsize=256)
def shares(frames: int, parts: int) -> Floats:
    """(parts, frames): the matrix that averages frames over equal parts of their time."""
    edges, frame = np.linspace(0, frames, parts + 1)[:, None], np.arange(frames)
    overlap = np.minimum(edges[1:], frame + 1) - np.maximum(edges[:-1], frame)
    return np.asarray(overlap.clip(0) * parts / frames, np.float32)


@lru_cache(maxsize=16)
def sensor_share_mm2(geometry: Geometry) -> float:
    return float(geometry.size_mm.prod() / geometry.per_mat)


@lru_cache(maxsize=16)
def _sensors(geometry: Geometry) -> np.typing.NDArray[np.complex64]:
    return np.asarray(geometry.sensors_mm @ [1, 1j], np.complex64)
