"""Measures of a contact that tell a bare foot from everything else. None of them tells who it is."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.geometry import FRAME_HZ, Geometry

_BEARING = 0.15  # of the peak load; with less, the centre of pressure is mostly noise
_FIRM = 0.05  # of the highest sensor's peak
_LANDING_FRAMES = 20  # someone who lands on the ball of the foot sinks back on the heel within this
_RETREAT_MM = 50  # after that, the centre of pressure of 3,050 real steps moves back by 22 at most
_EDGE_MM = 35


@dataclass(frozen=True, eq=False)
class Shape:
    load_n: Floats  # in each frame, with the part that falls between the sensors
    travel_mm: float  # of the centre of pressure, inwards
    rolls: int  # how often that moves forward from behind: once for each foot or wheel
    length_mm: float  # between the outermost firmly pressed sensors, along the mat
    breadth_mm: float  # likewise, between those that lie side by side
    area_mm2: float  # that bears the load, at its largest
    dwell: float  # the share of the contact for which a sensor bears its load
    end_share: float  # of the impulse, on the first and the last row
    side_share: float  # on the outer columns

    @property
    def duration_s(self) -> float:
        return len(self.load_n) / FRAME_HZ


def measure(force_n: Floats, geometry: Geometry) -> Shape:
    """Measure the shape of a contact. `force_n` is (frames, sensors), and not all zero."""
    edges, sensor_mm2, cover = _layout(geometry)
    load, peak, impulse = force_n.sum(axis=1), force_n.max(axis=0), force_n.sum(axis=0)
    bearing = load > _BEARING * load.max()
    borne = force_n[bearing] / load[bearing, None]
    centre_mm = borne @ geometry.sensors_mm[:, 1]
    travel_mm = float(centre_mm[-1] - centre_mm[0])
    across, along = (abs(axis[:, None] - axis) for axis in geometry.sensors_mm[peak > _FIRM * peak.max()].T)
    side_share, end_share = (impulse @ edges / impulse.sum()).tolist()
    return Shape(
        load_n=load / cover,
        travel_mm=travel_mm,
        rolls=_rolls((np.sign(travel_mm) * centre_mm[_LANDING_FRAMES:]).tolist()),
        length_mm=float(along.max()),
        breadth_mm=float(across[along <= 0.6 * across].max()),
        area_mm2=sensor_mm2 / float(np.vecdot(borne, borne).min()),
        dwell=float(impulse.sum() / peak.sum()) / len(load),
        end_share=end_share,
        side_share=side_share,
    )


def _rolls(centre_mm: list[float]) -> int:
    rolls, retreating, turning_point = 1, False, -np.inf
    for centre in centre_mm:
        if (centre < turning_point) == retreating:
            turning_point = centre
        elif abs(centre - turning_point) > _RETREAT_MM:
            if retreating:
                rolls += 1
            retreating, turning_point = not retreating, centre
    return rolls


@lru_cache(maxsize=16)
def _layout(geometry: Geometry) -> tuple[Doubles, float, float]:
    """Which sensors lie at a side and which at an end (sensors, 2), the area that each stands for, and the cover."""
    edges = geometry.size_mm / 2 - abs(geometry.sensors_mm) < _EDGE_MM
    return edges.astype(float), float(geometry.size_mm.prod()) / geometry.per_mat, geometry.cover
