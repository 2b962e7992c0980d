"""What made a contact with one mat: a foot, a wheel, the tip of a stick, someone standing.

"Real" in the comments is the range of 3,050 barefoot adult steps (CAD WALK and Pataky 2008) on the default mat.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solegate.arrays import Floats
from solegate.kernel.contact import Contact
from solegate.mat.force import Force, Reading, recover_force
from solegate.mat.geometry import Geometry
from solegate.mat.health import neighbours
from solegate.mat.response.response import Response
from solegate.mat.shape import Shape, measure

Kind = Literal["foot", "wheel", "tip", "standing", "lifted"]

_SLIGHT_N = 40  # a splash, a towel, a passing lorry
_UNBALANCED = 0.2  # of the peak load
_WHEEL_DWELL = 0.14  # real: 0.22 and more; a wheel has under 0.1
_TIP_MM, _TIP_N = 80, 300
_LONGEST_STANCE_S = 2.5  # real: up to 1.6
_FOLLOWER_S = 0.8  # that each further foot may add to a contact
_HEADING_MM = 50
_LONGEST_MM, _LONGEST_TRAVEL_MM = 345, 295  # real: up to 312 and 270
_SHORTEST_MM, _WHOLE_MM = 130, 190  # real: 136 and more
_BROADEST_MM = 150  # real: up to 135
_END_SHARE, _END_TOUCH, _SIDE_SHARE = 0.2, 0.03, 0.3  # real, and within 50 mm of the middle: up to 0.12 and 0.02
_MOST_CLIPPED_FRAMES = 8
_MOST_BAD_SENSORS = 4


@dataclass(frozen=True, eq=False)
class Footfall:
    mat: int
    kind: Kind
    start_s: float
    force_n: Floats  # (frames, sensors)
    shape: Shape
    dead: frozenset[int]
    flaw: str | None  # why it could not be half of a stride, if it is a foot
    reading: Reading

    @property
    def end_s(self) -> float:
        return self.start_s + self.shape.duration_s

    @property
    def heading(self) -> int:
        """1 if it rolled inwards, -1 if outwards, 0 if that is unclear."""
        rolled = self.kind in ("foot", "wheel") and abs(self.shape.travel_mm) > _HEADING_MM
        return int(np.sign(self.shape.travel_mm)) if rolled else 0

    @property
    def feet(self) -> int:
        if self.kind != "foot":
            return int(self.kind != "tip")
        too_long = self.shape.length_mm > _LONGEST_MM or abs(self.shape.travel_mm) > _LONGEST_TRAVEL_MM
        return max(self.shape.rolls, 2 if too_long else 1)


def read_footfall(reading: Reading, response: Response, bad: frozenset[int], geometry: Geometry) -> Footfall | None:
    """Measure and classify a contact, or return None if it was too slight to matter.

    `bad` are the sensors of that mat that are known to be faulty. A disc that fell is either backwards, or was relieved
    of a load that stood on it. It is backwards if that makes the contact a foot or a wheel that rolls along the mat.
    """
    if reading.signs.fell.any():
        footfall = _footfall(reading.with_fallen_turned(), response, bad, geometry)
        if footfall and footfall.heading:
            return footfall
    return _footfall(reading, response, bad, geometry)


def _footfall(reading: Reading, response: Response, bad: frozenset[int], geometry: Geometry) -> Footfall | None:
    force, contact = recover_force(reading, response), reading.contact
    if not force.force_n.any() or (shape := measure(force.force_n, geometry)).load_n.max() < _SLIGHT_N:
        return None
    dead = frozenset(sensor for sensor in bad if not force.force_n[:, sensor].any())
    kind, flaw = _kind(force, shape, contact, geometry), _flaw(force, shape, dead, geometry)
    return Footfall(contact.mat, kind, force.start_s, force.force_n, shape, dead, flaw, reading)


def _kind(force: Force, shape: Shape, contact: Contact, geometry: Geometry) -> Kind:
    peak_n = float(shape.load_n.max())
    unbalanced_n = _UNBALANCED * peak_n * geometry.cover
    if max(shape.length_mm, shape.breadth_mm) < _TIP_MM and peak_n < _TIP_N:
        return "tip"
    if force.lifted_n > unbalanced_n and contact.is_whole:
        return "lifted"
    if contact.settled or force.left_n > unbalanced_n:
        return "standing"
    if shape.dwell * shape.rolls**0.5 < _WHEEL_DWELL:  # each further foot of a queue lowers the dwell too
        return "wheel"
    return "standing" if shape.duration_s > _LONGEST_STANCE_S + _FOLLOWER_S * (shape.rolls - 1) else "foot"


def _flaw(force: Force, shape: Shape, dead: frozenset[int], geometry: Geometry) -> str | None:
    if len(dead) > _MOST_BAD_SENSORS:
        around = neighbours(geometry)[force.force_n.any(axis=0)]
        if len(dead.intersection(around.flat)) > _MOST_BAD_SENSORS:
            return "sensor_fault"
    if shape.breadth_mm > _BROADEST_MM:
        return "walking_stick"
    if _is_cut_off(shape):
        return "off_mat"
    return "overload" if force.clipped_frames > _MOST_CLIPPED_FRAMES else None


def _is_cut_off(shape: Shape) -> bool:
    """Whether much of the foot missed the mat: the print is too short, or bears heavily on an edge.

    A whole foot may touch an edge. One that is cut off at the arch only looks short, as an arch leaves little trace.
    """
    end_limit = _END_TOUCH if shape.length_mm < _WHOLE_MM else _END_SHARE
    return shape.length_mm < _SHORTEST_MM or shape.end_share > end_limit or shape.side_share > _SIDE_SHARE
