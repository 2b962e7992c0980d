"""Guests who come again and again, while their templates grow by the door's own rule."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from solegate.access.feet import STRIDES
from solegate.access.matching import alone_or_together, needed_for_claims
from solegate.access.risk import Risks
from solegate.arrays import Floats
from solegate.recognition.growth import Learnt, grow, remembering
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample
from solegate_tools.evaluation.another_day import AnotherDay
from solegate_tools.evaluation.protocol import Fold, Study, attempt, earliest
from solegate_tools.evaluation.scoring import Scorer, make_templates

GALLERY = 2000  # the guests of a large spa
SET_ASIDE = 4  # one probe in so many only measures, and the rest are walked at visits
MOST_VISITS = 20


@dataclass(frozen=True)
class Stage:
    """A fold's probes that were set aside, against its templates as they are when a visit begins."""

    fold: Fold
    learnt: Sequence[int]  # how many strides each guest's template has gained

    def a_year_later(self) -> "Stage":
        """The same probes at each guest's simulated new pace and weight."""
        days = {name: AnotherDay.after_a_year(np.random.default_rng(n)) for name, n in self.fold.guests.items()}
        probes = [
            replace(probe, capture=probe.capture and Capture((days[probe.row.subject].stride(*probe.capture.strides),)))
            for probe in self.fold.probes
        ]
        return replace(self, fold=_scored(self.fold, self.fold.scorer, probes))


def stages(study: Study, fold: Fold) -> list[Stage]:
    """A stage for each visit, until nobody has strides left. Whoever runs out early keeps their last template."""
    recognisers = copy(fold.scorer.recognisers)
    recognisers.mat = remembering(recognisers.mat)
    guests, set_aside = [], list[Sample]()
    for name in fold.guests:
        enrolment, probes = earliest(study.enrolled)(study.people[name])
        set_aside += probes[::SET_ASIDE]
        guests.append(_Guest(name, enrolment, [probe for number, probe in enumerate(probes) if number % SET_ASIDE]))

    def visits() -> Iterator[Stage]:
        while True:
            scorer = Scorer(recognisers, {g.name: make_templates(recognisers, [g.name], g.captures) for g in guests})
            yield Stage(_scored(fold, scorer, set_aside), [len(guest.learnt) for guest in guests])
            if not any(guest.to_walk for guest in guests):
                return
            for guest in guests:
                guest.visit(scorer)

    return list(islice(visits(), MOST_VISITS))


def _scored(fold: Fold, scorer: Scorer, probes: Sequence[Sample]) -> Fold:
    return replace(fold, scorer=scorer, probes=probes, scores=[attempt(scorer, probe) for probe in probes])


@dataclass
class _Guest:
    name: str
    enrolment: Sequence[Sample]
    to_walk: list[Sample]
    learnt: Sequence[Learnt] = ()

    @property
    def captures(self) -> list[Capture]:
        return [*_captures(self.enrolment), *(Capture((each.stride,)) for each in self.learnt)]

    def visit(self, scorer: Scorer) -> None:
        """Try with no claim, and after two refusals with one. The door learns only from an attempt that opens it."""
        if walked := self._attempt(scorer, claim=False) or self._attempt(scorer, claim=True):
            enrolled, strides = (Capture.of_all(_captures(samples)).strides for samples in (self.enrolment, walked))
            self.learnt = grow(scorer.recognisers.mat, Risks(), enrolled, self.learnt, strides, [self.name])

    def _attempt(self, scorer: Scorer, claim: bool) -> list[Sample]:
        """Walk once or twice. Returns the strides if they let the guest in."""
        risks, walked = Risks(), list[Sample]()
        while self.to_walk and len(walked) < STRIDES:
            walked.append(self.to_walk.pop(0))
            look, rarity = len(walked) - 1, self._rarity(scorer, walked[-1:])
            if look:
                rarity = alone_or_together(rarity, self._rarity(scorer, walked), risks)
            if rarity >= (needed_for_claims(risks, 1, look) if claim else risks.needed_among(GALLERY, look)):
                return walked
        return []

    def _rarity(self, scorer: Scorer, probes: Sequence[Sample]) -> Floats:
        scores = attempt(scorer, *probes)
        return scores.evidence.rarity[[scores.guests.index(self.name)]] if scores.guests else np.zeros(1, np.float32)


def _captures(samples: Sequence[Sample]) -> list[Capture]:
    return [sample.capture for sample in samples if sample.capture]
