"""What happened when something crossed the mats, judged from its footfalls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from solegate.mat.footfall import Footfall
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.stride import Step, Stride

ADVICE = {
    "partial": "Only one step was on the mats. Walk across with one foot on each.",
    "off_mat": "Part of a foot missed the mat. Walk along the middle, with one foot on each mat.",
    "short_steps": "Both feet stepped on the same mat. Walk across with one foot on each.",
    "two_people": "More than one person was on the mats. Walk across one at a time.",
    "standing": "Someone stopped on the mat. Step back, and walk across without stopping.",
    "footwear": "The print is of a shoe or a sandal. Walk across barefoot.",
    "walking_stick": "A stick touched the mat. Set it down beside the mat, or use a wristband.",
    "small_child": "The walker is too light to be recognised. Children come in with an adult.",
    "wheels": "Wheels rolled over the mat. Use a wristband.",
    "overload": "A step was too hard to measure. Walk across at an easy pace.",
    "gap": "Samples were lost during the stride. Walk across again.",
    "sensor_fault": "Too many sensors under the foot are out of order. Run `solegate doctor`.",
}

_CHILD_N = 300  # a 27 kg child peaks here; the lightest of 3,050 real adult steps at 370
_SHARED_S = 0.15  # one walker's weight passes from mat to mat more quickly than this


@dataclass(frozen=True)
class Crossing:
    direction: Literal["in", "out"]
    ended_s: float  # the last toe-off, on the sample clock
    stride: Stride | None = None  # a leaving stride is as the mats saw it: see Stride.turned
    flaw: str | None = None  # a key of ADVICE. There is either a stride or a flaw.
    people: int = 1

    @property
    def on_foot(self) -> bool:
        return self.flaw != "wheels"


def judge(footfalls: Sequence[Footfall], geometry: Geometry, spans_gap: bool) -> Crossing:
    """`footfalls` are in the order in which they began."""
    direction: Literal["in", "out"] = "in" if heading_of(footfalls) > 0 else "out"
    ended_s = max(footfall.end_s for footfall in footfalls)
    if footfalls[0].kind == "wheel":
        return Crossing(direction, ended_s, flaw="wheels")
    people = 1 if spans_gap else _people(footfalls)
    if flaw := "gap" if spans_gap else "two_people" if people > 1 else _flaw(footfalls):
        return Crossing(direction, ended_s, flaw=flaw, people=people)
    began_s = footfalls[0].start_s
    first, second = (Step(each.force_n, round(each.start_s - began_s, 6), each.dead) for each in footfalls)
    return Crossing(direction, ended_s, Stride(first, second, geometry))


def heading_of(footfalls: Sequence[Footfall]) -> int:
    """1 inwards, -1 outwards. By the way that the feet roll, or else by the mat that was touched first."""
    rolled = sum(footfall.heading for footfall in footfalls)
    return 1 if rolled > 0 or (rolled == 0 and footfalls[0].mat == 0) else -1


def feet_on(mat: int, footfalls: Sequence[Footfall]) -> int:
    return sum(footfall.feet for footfall in footfalls if footfall.mat == mat)


def _flaw(footfalls: Sequence[Footfall]) -> str | None:
    kinds = {footfall.kind for footfall in footfalls}
    feet = feet_on(0, footfalls), feet_on(1, footfalls)
    if "standing" in kinds:
        return "standing"
    if max(footfall.load_n.max() for footfall in footfalls) < _CHILD_N and not any(f.flaw for f in footfalls):
        return "small_child"
    if max(feet) > 1:
        return "short_steps"
    if min(feet) == 0:
        return "partial"
    return "walking_stick" if "tip" in kinds else next((each.flaw for each in footfalls if each.flaw), None)


def _people(footfalls: Sequence[Footfall]) -> int:
    """Two feet on one mat are two people only if both mats bear a body at once."""
    feet = max(feet_on(0, footfalls), feet_on(1, footfalls))
    if feet < 2:
        return 1
    starts = [round((footfall.start_s - footfalls[0].start_s) * FRAME_HZ) for footfall in footfalls]
    loaded = np.zeros((2, max(at + len(each.load_n) for at, each in zip(starts, footfalls, strict=True))), bool)
    for at, each in zip(starts, footfalls, strict=True):
        loaded[each.mat, at : at + len(each.load_n)] |= each.load_n > 0.4 * each.load_n.max()
    return feet if loaded.all(axis=0).sum() >= _SHARED_S * FRAME_HZ else 1
