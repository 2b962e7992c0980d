"""Whether a new model is better than a running one, from their trials on the same judges."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from solegate.access.risk import Risks
from solegate.arrays import Doubles
from solegate_tools.improve.trial import Shares, Trial

CHANCE = 0.025  # that one test finds a difference where there is none: one side of the usual 95% interval
LEAST_JUDGES = 6  # with fewer, even a gain for every one of them is likelier than that
MUCH_LARGER = 1.5  # times the people is over twice the pairs from which thresholds are set
DRAWS = 10_000


class Finding(StrEnum):
    ADMITS_MORE = "It admits more guests, and no more intruders."
    SAFER = "It keeps out intruders whom the running model lets in beyond the stated risk."
    NO_BETTER = "It is no better, or not by more than chance."
    MORE_INTRUDERS = "It lets in more intruders."
    UNSAFE = "It clearly lets in more intruders, beyond the stated risk."


@dataclass(frozen=True)
class Comparison:
    running: Shares
    new: Shares
    finding: Finding

    @property
    def is_better(self) -> bool:
        return self.finding in (Finding.ADMITS_MORE, Finding.SAFER)


def compare(running: Trial, new: Trial, risks: Risks, cohort_growth: float = 1) -> Comparison:
    """Intruders come first. A gain in guests counts only if it also shows at equally strict thresholds.

    Or else the cohort must be much larger: a small one has to set its thresholds high, for what it could not measure.
    """
    before, after = running.shares(), new.shares()
    level_before, level_after = running.at_equal_risk(), new.at_equal_risk()
    is_earned = cohort_growth >= MUCH_LARGER or _is_clearly_above(level_after, level_before)
    if _beyond_risk(after, before, risks):
        finding = Finding.UNSAFE if _beyond_risk(after, before, risks, clearly=True) else Finding.MORE_INTRUDERS
    elif _is_clearly_above(after.as_guest, before.as_guest) and is_earned:
        finding = Finding.ADMITS_MORE
    elif _beyond_risk(before, after, risks, clearly=True) and not _is_clearly_above(level_before, level_after):
        finding = Finding.SAFER
    else:
        finding = Finding.NO_BETTER
    return Comparison(before, after, finding)


def _beyond_risk(ours: Shares, theirs: Shares, risks: Risks, clearly: bool = False) -> bool:
    """Whether we let in more impostors or more strangers than they do, and more than the risk allows."""
    kinds = (
        (ours.as_impostor, theirs.as_impostor, risks.impostor_percent),
        (ours.as_stranger, theirs.as_stranger, risks.stranger_percent),
    )
    return any(
        we.mean() > max(they.mean(), percent / 100) and (not clearly or _is_clearly_above(we, they))
        for we, they, percent in kinds
    )


def _is_clearly_above(ours: Doubles, theirs: Doubles) -> bool:
    """A paired permutation test. It swaps whole people, since one person's strides go together."""
    gains = ours - theirs
    swapped = np.random.default_rng(0).choice([-1, 1], (DRAWS, len(gains))) @ gains
    return bool(np.mean(swapped >= gains.sum() - 1e-9) < CHANCE)
