"""The footstep paper's experiments (its section V). Each changes one thing, and yields a result for each value."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from solegate.access.risk import Risks
from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.paper import footprints
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample
from solegate_tools.evaluation.metrics import Estimate, equal_error_rate, share
from solegate_tools.evaluation.protocol import Fold, Split, Study, comparisons, earliest, pooled

ENROLMENTS = (1, 2, 3, 5, 10, 20, 40, 100, 200, 500)
COHORTS = (10, 15, 20, 40, 80, 160, 320)
PROBES_KEPT = 3  # by three people in four, at the largest enrolment


@dataclass(frozen=True)
class Result:
    """One row of an experiment's table. The shares admitted are at the first stride, with a claim.

    They are missing for one foot alone, for which a model has no threshold.
    """

    label: str
    eer: Estimate | None = None
    guests: Estimate | None = None
    impostors: Estimate | None = None
    problem: str = ""  # why there are no figures


def enrolment(study: Study) -> Iterator[Result]:
    most = max(1, np.quantile([len(samples) for samples in study.people.values()], 0.25) - PROBES_KEPT)
    counts = [count for count in ENROLMENTS if count <= most]
    for count in counts:
        yield measure(f"{count} enrolled", study, earliest(count, reserved=counts[-1]))


def feet(study: Study) -> Iterator[Result]:
    for side, label in enumerate(("left foot", "right foot")):
        if study.method == "svm":
            yield Result(label, measure(label, study.changed(partial(_one_foot, side))).eer)
        else:
            folds = study.run()
            yield Result(label, equal_error_rate(pooled(folds, [_foot_scores(fold, side) for fold in folds])))
    yield measure("stride", study)


def sensors(study: Study) -> Iterator[Result]:
    full = geometry_of(study)
    for count in (2 * round(full.per_mat / 6), 2 * round(full.per_mat / 3)):
        yield measure(f"{count} sensors", study.changed(partial(_thinned, full.thinned(count))))
    yield measure(f"{full.per_mat} sensors", study)


def conditions(study: Study) -> Iterator[Result]:
    usual = Counter(samples[0].row.condition for samples in study.people.values()).most_common(1)[0][0]
    others = sorted({sample.row.condition for samples in study.people.values() for sample in samples} - {usual})
    if not others:
        yield Result("conditions", problem="The manifest has no `condition` column, or it holds only one value.")
        return
    yield measure(usual or "usual", study, lambda samples: earliest(study.enrolled)(_under(usual, samples)))
    for condition in others:
        for mixed, words in ((False, "not enrolled"), (True, "enrolled")):
            split = partial(_split_by_condition, usual, condition, study.enrolled, mixed)
            yield measure(f"{condition or 'none given'}, {words}", study, split)


def cohort(study: Study) -> Iterator[Result]:
    available = len(study.people) - max(len(fold.guests) for fold in study.run())
    for count in (count for count in COHORTS if count < available):
        yield measure(f"{count} people", replace(study, cohort=count))
    yield measure(f"{available} people", study)


EXPERIMENTS: dict[str, tuple[str, str, Callable[[Study], Iterator[Result]]]] = {
    "enrolment": ("strides enrolled", "Every row is tested on the same people and the same later strides.", enrolment),
    "feet": ("one foot against a stride", "Each foot is scored alone, against the same foot of the enrolment.", feet),
    "sensors": (
        "sensors on each mat",
        "Sensors are taken out of the same strides, and the model is trained again.",
        sensors,
    ),
    "conditions": (
        "conditions",
        "A condition's two rows share their probes. In the second, it makes up a quarter of the enrolment.",
        conditions,
    ),
    "cohort": (
        "people trained on",
        "The same guests are tested, with models that were trained on fewer other people.",
        cohort,
    ),
}


def measure(label: str, study: Study, split: Split | None = None) -> Result:
    try:
        folds = study.run(split)
    except SolegateError as error:
        return Result(label, problem=str(error))
    rarities = comparisons(folds, "rarity")
    guests, impostors = (
        share(kind.scores >= Risks().needed_with_claim(), kind.walkers, kind.guests)
        for kind in (rarities.where(rarities.genuine), rarities.where(~rarities.genuine))
    )
    return Result(label, equal_error_rate(comparisons(folds)), guests, impostors)


def geometry_of(study: Study) -> Geometry:
    return next(s.capture.strides[0].geometry for samples in study.people.values() for s in samples if s.capture)


def _foot_scores(fold: Fold, side: int) -> Floats:
    scores = fold.matrix("score")
    for row, probe in zip(scores, fold.probes, strict=True):
        if probe.capture and not np.isnan(row[0]):
            row[:] = fold.scorer.score_feet(probe.capture)[side]
    return scores


def _one_foot(side: int, capture: Capture) -> Capture:
    """Replace both steps of a stride with the step of one side, so that the SVMs see that foot and nothing else."""
    (stride,) = capture.strides
    step = footprints(stride)[side].step
    return Capture((replace(stride, first=step, second=step),))


def _thinned(geometry: Geometry, capture: Capture) -> Capture:
    return Capture(tuple(stride.thinned(geometry) for stride in capture.strides))


def _under(condition: str, samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.row.condition == condition]


def _split_by_condition(
    usual: str, condition: str, enrolled: int, mixed: bool, samples: Sequence[Sample]
) -> tuple[Sequence[Sample], Sequence[Sample]]:
    """Split a person's samples into an enrolment and probes in `condition`. If `mixed`, some of those are enrolled.

    Someone who never walked in this condition is still enrolled, for the others to be compared with.
    """
    ordinary, _ = earliest(enrolled)(_under(usual, samples))
    special, probes = earliest(math.ceil(enrolled / 4))(_under(condition, samples))
    if ordinary and mixed:
        return [*ordinary[: enrolled - len(special)], *special], probes
    return ordinary, probes
