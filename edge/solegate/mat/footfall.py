"""What made a contact with one mat: a foot, a wheel, the tip of a stick, someone standing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solegate.arrays import Floats
from solegate.kernel.contact import Contact
from solegate.mat.force import recover_force
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.shape import Shape, measure

Kind = Literal["foot", "wheel", "tip", "standing"]

_SLIGHT_N = 40
_LONGEST_STANCE_S = 2.5
_HELD_N = 120


@dataclass(frozen=True, eq=False)
class Footfall:
    mat: int
    start_s: float
    kind: Kind
    force_n: Floats  # (frames, sensors)
    load_n: Floats  # (frames)
    end_s: float
    feet: int = 1
    heading: int = 0  # 1 if it rolled inwards, -1 if outwards, 0 if that is unclear
    flaw: str | None = None
    dead: frozenset[int] = frozenset()


def read_footfall(
    mat: int, contact: Contact, frame_zero_s: float, noise_n: Floats, bad: frozenset[int], geometry: Geometry
) -> Footfall | None:
    first_frame, force_n = recover_force(contact, noise_n)
    if force_n.sum(axis=1).max() < _SLIGHT_N * geometry.cover:
        return None
    shape = measure(force_n, geometry)
    start_s = frame_zero_s + first_frame / FRAME_HZ
    heading = int(np.sign(shape.travel_mm)) if abs(shape.travel_mm) > 50 else 0
    kind: Kind = "standing" if shape.duration_s > _LONGEST_STANCE_S else "foot"
    return Footfall(
        mat, start_s, kind, force_n, shape.load_n, start_s + shape.duration_s, shape.rolls, heading, _flaw(shape), bad
    )


def _flaw(shape: Shape) -> str | None:
    return "off_mat" if shape.length_mm < 130 or shape.end_share > 0.25 else None
