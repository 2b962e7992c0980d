"""Noticing that a guest carries something heavy, such as a child. The print cannot show it, but the weight may."""

from collections.abc import Sequence
from statistics import median

from solegate.mat.stride import Step, Stride

# A mat weighs the same person to within 5.5% (one standard deviation), so 1 in 100 unladen strides passes this.
_LADEN = 1.15


def is_laden(stride: Stride, usual: Sequence[Stride]) -> bool:
    """Whether a stride is clearly heavier than the guest's usual ones. Grounds for an event, not for a refusal."""
    return bool(usual) and mean_load_n(stride.steps) > _LADEN * median(mean_load_n(each.steps) for each in usual)


def mean_load_n(steps: Sequence[Step]) -> float:
    return sum(float(step.force_n.sum()) for step in steps) / sum(len(step.force_n) for step in steps)
