"""Who trains, who is enrolled and what is probed. Nobody is tested on a model that has seen their probes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from solegate.arrays import Floats, Indices
from solegate.errors import PoorCapture, SolegateError
from solegate.models.folder import ModelFolder
from solegate.models.mat import MethodName
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample, train_parts
from solegate_tools.evaluation.metrics import Comparisons
from solegate_tools.evaluation.scoring import Scorer, Scores, Templates, make_templates
from solegate_tools.parallel import each

MIN_PER_FOLD = 4  # fewer leave hardly any impostors

Split = Callable[[Sequence[Sample]], tuple[Sequence[Sample], Sequence[Sample]]]
"""From one person's samples to their enrolment and their probes. With no enrolment, they only train."""


@dataclass(frozen=True)
class Fold:
    """Some people's probes against each other's enrolments."""

    scorer: Scorer
    guests: Mapping[str, int]  # each one's number in the whole study
    probes: Sequence[Sample]
    scores: Sequence[Scores]

    @property
    def own(self) -> Indices:
        """Each probe's own guest, as a column."""
        columns = {guest: column for column, guest in enumerate(self.guests)}
        return np.array([columns[probe.row.subject] for probe in self.probes], np.intp)

    def matrix(self, column: str) -> Floats:
        """(probes, guests) of `score`, `rarity` or a matcher, with NaN for a failed capture."""
        return np.array([scores.column(column, len(self.guests)) for scores in self.scores])


@dataclass(frozen=True)
class Study:
    """One kind of capture, cross-validated over people."""

    people: Mapping[str, Sequence[Sample]]  # each one's samples, earliest first
    method: MethodName
    enrolled: int  # captures
    folds: int
    only_fold: int | None = None  # test this one alone. The first is 1.
    cohort: int | None = None  # train on only this many of the other people
    models: dict[tuple[Sample, ...], Recognisers] = field(default_factory=dict)  # experiments share what they can

    def run(self, split: Split | None = None) -> list[Fold]:
        splits = {name: (split or earliest(self.enrolled))(samples) for name, samples in self.people.items()}
        tested = [name for name, (enrolment, _) in splits.items() if enrolment]
        if len(tested) < 2 * MIN_PER_FOLD:
            raise SolegateError(
                f"Only {len(tested)} people have enough usable captures to enrol on {self.enrolled} and then be "
                f"tested. It takes {2 * MIN_PER_FOLD}: add people, or enrol on fewer."
            )
        count = min(self.folds, len(tested) // MIN_PER_FOLD)
        groups = [{name: splits[name][0] for name in tested[number::count]} for number in range(count)]
        if self.only_fold:
            if self.only_fold > count:
                raise SolegateError(f"There is no fold {self.only_fold}: these people make {count}.")
            groups = [groups[self.only_fold - 1]]
        groups = [group for group in groups if any(splits[name][1] for name in group)]
        if not groups:
            raise SolegateError("No capture is left to probe with.")
        models = self._train([self._training_set(group) for group in groups])
        return [
            self._test(model, group, [probe for name in group for probe in splits[name][1]])
            for model, group in zip(models, groups, strict=True)
        ]

    def changed(self, change: Callable[[Capture], Capture]) -> "Study":
        """The same people and folds, with every capture changed."""
        people = {
            name: [replace(sample, capture=sample.capture and change(sample.capture)) for sample in samples]
            for name, samples in self.people.items()
        }
        return replace(self, people=people, models={})

    def _training_set(self, guests: Mapping[str, Sequence[Sample]]) -> tuple[Sample, ...]:
        others = [samples for name, samples in self.people.items() if name not in guests]
        if self.cohort and self.cohort < len(others):
            others = [others[number * len(others) // self.cohort] for number in range(self.cohort)]
        if self.method == "svm":  # it has no other way to enrol a guest
            others += guests.values()
        return tuple(sample for samples in others for sample in samples)

    def _train(self, sets: Sequence[tuple[Sample, ...]]) -> list[Recognisers]:
        new = [samples for samples in sets if samples not in self.models]
        try:
            trained = each(lambda samples: train_parts(samples, self.method), new, "Training each fold")
        except SolegateError as error:
            raise SolegateError(f"With a fold held out, training fails. {error}") from None
        for samples, parts in zip(new, trained, strict=True):
            self.models[samples] = Recognisers(ModelFolder(Path("the fold's model"), "", parts))
        return [self.models[samples] for samples in sets]

    def _test(self, model: Recognisers, guests: Mapping[str, Sequence[Sample]], probes: Sequence[Sample]) -> Fold:
        def enrol(name: str) -> Templates | None:
            with suppress(PoorCapture):  # a failure to enrol, which counts among the people not tested
                return make_templates(model, [name], [sample.capture for sample in guests[name] if sample.capture])
            return None

        enrolled = {name: made for name, made in zip(guests, each(enrol, guests, "Enrolling"), strict=True) if made}
        probes = [probe for probe in probes if probe.row.subject in enrolled]
        if len(enrolled) < 2 or not probes:
            raise SolegateError(f"The model refuses the enrolments of {', '.join(sorted({*guests} - {*enrolled}))}.")
        scorer = Scorer(model, enrolled)
        numbers = {name: number for number, name in enumerate(self.people)}
        scores = each(lambda probe: attempt(scorer, probe), probes, "Scoring")
        return Fold(scorer, {name: numbers[name] for name in enrolled}, probes, scores)


def earliest(enrolled: int, reserved: int = 0) -> Split:
    """Enrol on the first usable captures. Probes are all that follow, or all that follow the first `reserved`."""

    def split(samples: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
        usable = [sample for sample in samples if sample.capture]
        needed = max(enrolled, reserved)
        probes = samples[samples.index(usable[needed - 1]) + 1 :] if len(usable) >= needed else []
        return (usable[:enrolled], probes) if probes else ([], [])

    return split


def attempt(scorer: Scorer, *probes: Sample) -> Scores:
    captures = [probe.capture for probe in probes if probe.capture]
    try:
        return scorer.score(*captures) if len(captures) == len(probes) else Scores()
    except PoorCapture:
        return Scores()


def comparisons(folds: Sequence[Fold], column: str = "score") -> Comparisons:
    return pooled(folds, [fold.matrix(column) for fold in folds])


def pooled(folds: Sequence[Fold], matrices: Sequence[Floats]) -> Comparisons:
    numbers = [np.array(list(fold.guests.values())) for fold in folds]
    pairs = [np.meshgrid(guests[fold.own], guests, indexing="ij") for fold, guests in zip(folds, numbers, strict=True)]
    return Comparisons(*(np.concatenate(parts, axis=None) for parts in (matrices, *zip(*pairs, strict=True))))
