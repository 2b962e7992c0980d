"""What happened when something crossed the mats, judged from its footfalls."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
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

_CHILD_N = 300  # the peak of a 27 kg child's step; the lightest of 3,050 real adult steps has 360
_SOLE_MM2 = 16_500  # the largest of those bears on 14,700
_SOLE_FULLNESS = 0.22  # area over length squared, which spares a bare foot that is merely very large
_BORNE = 0.1  # of a contact's peak load
# How long both mats may bear weight at once, as a share of a contact. One walker hands over in a fifth or so.
_HANDOVER, _HANDOVER_AMONG_FEET = 0.28, 0.17


@dataclass(frozen=True)
class Crossing:
    direction: Literal["in", "out"]
    began_s: float  # the first touch, on the sample clock
    ended_s: float  # the last toe-off
    stride: Stride | None = None  # a leaving stride is as the mats saw it: see Stride.turned
    flaw: str | None = None  # a key of ADVICE. There is either a stride or a flaw.
    people: int = 1


def judge(footfalls: Sequence[Footfall], geometry: Geometry, spans_gap: bool) -> Crossing:
    """Make a stride of the footfalls, or name their flaw. They are in the order in which they began."""
    direction: Literal["in", "out"] = "in" if heading_of(footfalls) > 0 else "out"
    began_s, ended_s = footfalls[0].start_s, max(footfall.end_s for footfall in footfalls)
    if footfalls[0].kind == "wheel":
        return Crossing(direction, began_s, ended_s, flaw="wheels")
    people = 1 if spans_gap else _people(footfalls)
    if flaw := "gap" if spans_gap else "two_people" if people > 1 else _flaw(footfalls):
        return Crossing(direction, began_s, ended_s, flaw=flaw, people=people)
    first, second = (Step(each.force_n, round(each.start_s - began_s, 6), each.dead) for each in footfalls)
    return Crossing(direction, began_s, ended_s, Stride(first, second, geometry))


def heading_of(footfalls: Sequence[Footfall]) -> int:
    """1 inwards, -1 outwards. By the way that the feet roll, or else by the mat that was touched first."""
    rolled = sum(footfall.heading for footfall in footfalls)
    return 1 if rolled > 0 or (rolled == 0 and footfalls[0].mat == 0) else -1


def feet_on(mat: int, footfalls: Sequence[Footfall]) -> int:
    return sum(footfall.feet for footfall in footfalls if footfall.mat == mat)


def _flaw(footfalls: Sequence[Footfall]) -> str | None:
    kinds = {footfall.kind for footfall in footfalls}
    feet = feet_on(0, footfalls), feet_on(1, footfalls)
    if kinds & {"standing", "lifted"}:
        return "standing"
    if any(footfall.flaw == "sensor_fault" for footfall in footfalls):
        return "sensor_fault"
    if min(feet) == 0:
        return "partial"
    if _is_a_child(footfalls):
        return "small_child"
    if max(feet) > 1:
        return "short_steps"
    if "tip" in kinds:
        return "walking_stick"
    return footfalls[0].flaw or footfalls[1].flaw or ("footwear" if _is_shod(footfalls) else None)


def _is_a_child(footfalls: Sequence[Footfall]) -> bool:
    """Whether the steps are light and well on the mat. An adult who only catches its side is as light."""
    shapes = [footfall.shape for footfall in footfalls if footfall.feet]
    return fmean(shape.load_n.max() for shape in shapes) < _CHILD_N and min(s.side_share for s in shapes) < 0.5


def _is_shod(footfalls: Sequence[Footfall]) -> bool:
    """Whether the prints are too full for bare feet. A shoe spreads the load further than heel, ball and toes do."""
    area_mm2 = fmean(footfall.shape.area_mm2 for footfall in footfalls)
    return area_mm2 > max(_SOLE_MM2, _SOLE_FULLNESS * fmean(each.shape.length_mm for each in footfalls) ** 2)


def _people(footfalls: Sequence[Footfall]) -> int:
    """Count the walkers. Two feet on a mat may be one person's: two people show by bearing on both mats at once."""
    walking = [footfall for footfall in footfalls if footfall.kind == "foot"]
    if len({footfall.mat for footfall in walking}) < 2:
        return 1
    borne = np.zeros((2, round((max(each.end_s for each in walking) - walking[0].start_s) * FRAME_HZ)), bool)
    for footfall in walking:
        start, load_n = round((footfall.start_s - walking[0].start_s) * FRAME_HZ), footfall.shape.load_n
        borne[footfall.mat, start : start + len(load_n)] |= load_n > _BORNE * load_n.max()
    shared = np.count_nonzero(borne[0] & borne[1]) / fmean(len(each.force_n) for each in walking)
    feet = max(feet_on(0, walking), feet_on(1, walking))
    return max(feet, 2) if shared > (_HANDOVER_AMONG_FEET if feet > 1 else _HANDOVER) else 1
