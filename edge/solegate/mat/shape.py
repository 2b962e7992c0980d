"""Measures of a contact that tell a bare foot from everything else. None of them tells who it is."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.geometry import FRAME_HZ, Geometry

_BEARING = 0.15  # of the peak load; with less, the centre of pressure is mostly noise
_FIRM = 0.05  # of the highest sensor's peak
_RETREAT_MM = 90  # under one foot, the centre of pressure does not move back this far


@dataclass(frozen=True)
class Shape:
    load_n: Floats  # in each frame, with the part that falls between the sensors
    travel_mm: float  # of the centre of pressure, inwards
    rolls: int  # how often it moves forward from behind: once for each foot or wheel
    length_mm: float  # of the print, along the mat
    stray_mm: float  # the furthest that a firmly pressed sensor lies beside the print's axis
    area_mm2: float  # that bears the load, at its largest
    dwell: float  # the share of the contact for which a sensor bears its load
    end_share: float  # of the impulse, on the first and the last row
    side_share: float  # on the outer columns
    evenness: float  # the print's area if every sensor had the highest peak, over its true area

    @property
    def duration_s(self) -> float:
        return len(self.load_n) / FRAME_HZ


def measure(force_n: Floats, geometry: Geometry) -> Shape:
    """`force_n` is (frames, sensors), and not all zero."""
    touched = np.flatnonzero(force_n.any(axis=0))
    force, sensors_mm = force_n[:, touched].astype(float), geometry.sensors_mm[touched]
    load, peak, impulse = force.sum(axis=1), force.max(axis=0), force.sum(axis=0)
    bearing = load > _BEARING * load.max()
    centre_mm = force[bearing] @ sensors_mm[:, 1] / load[bearing]
    travel_mm = centre_mm[-1] - centre_mm[0]
    firm_mm = sensors_mm[peak > _FIRM * peak.max()]
    end_share, side_share = impulse @ _edges(geometry)[touched] / impulse.sum()
    sensors_bearing = (load[bearing] ** 2 / (force[bearing] ** 2).sum(axis=1)).max()
    return Shape(
        load_n=(load / geometry.cover).astype(np.float32),
        travel_mm=travel_mm,
        rolls=_rolls(centre_mm * np.sign(travel_mm)),
        length_mm=np.ptp(firm_mm[:, 1]),
        stray_mm=_stray_mm(firm_mm),
        area_mm2=sensors_bearing * geometry.size_mm.prod() / geometry.per_mat,
        dwell=impulse.sum() / peak.sum() / len(force),
        end_share=end_share,
        side_share=side_share,
        evenness=peak.sum() ** 2 / (peak @ peak) * geometry.size_mm.prod() / geometry.per_mat,
    )


def _rolls(centre_mm: Doubles) -> int:
    rolls, retreating, extreme = 1, False, centre_mm[0]
    for centre in centre_mm.tolist():
        extreme = min(extreme, centre) if retreating else max(extreme, centre)
        if abs(centre - extreme) > _RETREAT_MM / (2 if retreating else 1):
            rolls, retreating, extreme = rolls + retreating, not retreating, centre
    return rolls


def _stray_mm(points_mm: Doubles) -> float:
    x, y = (points_mm - points_mm.mean(axis=0)).T
    angle = np.arctan2(2 * x @ y, y @ y - x @ x) / 2
    return float(abs(x * np.cos(angle) - y * np.sin(angle)).max())


@lru_cache(maxsize=16)
def _edges(geometry: Geometry) -> Doubles:
    """(sensors, 2): whether a sensor lies at an end of the mat, and whether at a side."""
    margin_mm = geometry.size_mm / 2 - abs(geometry.sensors_mm)
    edges: Doubles = (margin_mm < 35)[:, ::-1].astype(float)
    return edges
