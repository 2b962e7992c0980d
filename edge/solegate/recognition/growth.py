"""Which strides of a visit join a guest's template, and which leave it. The unit and `evaluate` share this rule.

It has no I/O and no clock. The enrolment, which a person attested, is the only judge. A grown template vouches for
nothing, so strides cannot lead it away from the guest a little at a time.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median

from solegate.access.risk import Risks
from solegate.errors import PoorCapture
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate.models.mat import MatModel

MOST_STRIDES = 30  # in a template, with those enrolled
MOST_VISITS = 60  # that have taught something since, after which a stride leaves even if its pace is rare
LIKE_RARITY = 2.0  # another person's stride, earlier in the same attempt, gets past this once in a hundred
# These three are rarities, chosen on 47 real people and on simulated lookalikes. Real guests kept over four fifths of
# what they gain with no limits, and no stride of a real lookalike was learnt.
SURER = 1.0  # than a claim needs: an impostor teaches the door a tenth as often as they pass on one
MOST_LOSS = 0.15
MOST_FAVOUR = 0.3
WITNESSES, NEWEST = 5, 3  # how many enrolled and learnt strides are tried. Each costs a template.
USUAL_PACE = 0.08  # of the stance time, either way: half way to a slow walk's 0.75 s or a fast one's 0.54, from 0.64


@dataclass(frozen=True, eq=False)
class Learnt:
    stride: Stride
    visit: int  # counts the guest's visits that taught something


def grow(
    model: MatModel,
    risks: Risks,
    enrolled: Sequence[Stride],
    learnt: Sequence[Learnt],
    attempt: Sequence[Stride],
    names: Collection[str],
) -> Sequence[Learnt]:
    """The learnt strides, oldest first, after an attempt that let the guest in. Safe on any thread."""
    anchor = _Anchor(remembering(model), enrolled, names)
    visit = 1 + max((each.visit for each in learnt), default=0)
    for stride in anchor.own_strides(attempt, risks):
        young = [each for each in learnt if visit - each.visit < MOST_VISITS]
        added = anchor.spread([*young, Learnt(stride, visit)], MOST_STRIDES - len(enrolled))
        if anchor.allows(learnt, added):
            learnt = added
        elif 0 < len(young) < len(added) and anchor.allows(learnt, swapped := anchor.spread(added, len(young))):
            learnt = swapped  # a template that can bear no more strides still keeps up with its guest
    return learnt


def remembering(model: MatModel) -> MatModel:
    """A copy of the model that describes each stride only once. It keeps them all, so use it for one job."""
    model = copy(model)
    model.describe = cache(model.describe)  # type: ignore[method-assign]
    return model


@dataclass(frozen=True)
class _Anchor:
    """A guest's enrolment, and what it says of other strides."""

    model: MatModel
    enrolled: Sequence[Stride]
    names: Collection[str]

    def own_strides(self, attempt: Sequence[Stride], risks: Risks) -> list[Stride]:
        """Those that are like the enrolment and not laden, if one of them is surely the guest's."""
        rarities = {each: self._rarity(each, self.enrolled) for each in attempt if not is_laden(each, self.enrolled)}
        if max(rarities.values(), default=0) < risks.needed_with_claim() + SURER:
            return []
        return [stride for stride, rarity in rarities.items() if rarity >= LIKE_RARITY]

    def spread(self, learnt: Sequence[Learnt], room: int) -> list[Learnt]:
        """Make the strides fit, by dropping the oldest of the pace that has the most. The newest always stays."""
        kept = list(learnt)
        while len(kept) > max(room, 1):
            paces = [self._pace(each.stride) for each in kept]
            counts = Counter(paces)
            del kept[max(range(len(kept) - 1), key=lambda index: counts[paces[index]])]
        return kept

    def allows(self, before: Sequence[Learnt], after: Sequence[Learnt]) -> bool:
        """Whether the template stays that of the person who enrolled.

        It does if it knows them better than before, so a guest can always win back what was lost. Otherwise it must
        know them about as well as with no learnt strides and as with the older half, or a newcomer could use up all
        that the guest had gained. And it must not have come to favour whoever walked last.
        """
        strides = [each.stride for each in after]
        gain = self._gain(self._witnesses, strides)
        if gain > self._gain(self._witnesses, [each.stride for each in before]):
            return True
        best = max(0, self._gain(self._witnesses, strides[: len(strides) // 2]))
        return gain >= best - MOST_LOSS and self._gain(strides[-NEWEST:], strides) <= gain + MOST_FAVOUR

    @property
    def _witnesses(self) -> Sequence[Stride]:
        return self.enrolled[:: math.ceil(len(self.enrolled) / WITNESSES)]

    def _gain(self, probes: Sequence[Stride], learnt: Sequence[Stride]) -> float:
        """The mean rarity that learnt strides add to some probes. Each probe is left out of the templates."""
        return fmean(
            self._rarity(each, [*self.enrolled, *learnt]) - self._rarity(each, self.enrolled) for each in probes
        )

    def _rarity(self, probe: Stride, strides: Sequence[Stride]) -> float:
        """The rarity of a probe against the template of some strides, other than itself."""
        with suppress(PoorCapture):
            template = self.model.template([stride for stride in strides if stride is not probe], self.names)
            return float(self.model.compare([self.model.describe(probe)], template[None]).rarity[0])
        return 0

    def _pace(self, stride: Stride) -> int:
        """-1 for a brisk stride, 0 for one at the pace of the enrolment, and 1 for a slow one."""
        slower = _stance_s(stride) / median(map(_stance_s, self.enrolled)) - 1
        return (slower > USUAL_PACE) - (slower < -USUAL_PACE)


def _stance_s(stride: Stride) -> float:
    return fmean(step.stance_s for step in stride.steps)
