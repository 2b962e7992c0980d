"""Training tonight's model, and deciding whether the site should have it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from solegate.access.risk import Risks
from solegate.models.folder import ModelFolder, Part
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample, train_parts
from solegate_tools.dataset.manifest import by_subject
from solegate_tools.display.terminal import counted
from solegate_tools.improve.cohort import choose_judges, is_held_out
from solegate_tools.improve.comparison import LEAST_JUDGES, Comparison, Finding, compare
from solegate_tools.improve.trial import LEAST_STRIDES, Trial
from solegate_tools.training.plda import MIN_PEOPLE, MIN_STRIDES


@dataclass(frozen=True)
class Material:
    """What there is to learn from, and to beat."""

    site: Sequence[Sample]  # of guests who agree to training, under their keys
    base: Sequence[Sample]
    running: Sequence[ModelFolder]  # each has a mat part
    names: Mapping[str, str]  # of every guest by key, since a manifest may label a guest by name
    gone: Set[str]  # the labels of those who withdrew or were erased
    guests: int  # who have strides enrolled

    @property
    def withdrawn(self) -> set[str]:
        """Those whom a running model has learnt from, and must forget."""
        return {subject for model in self.running for subject in model.parts["mat"].subjects if subject in self.gone}

    def keys_of(self, labels: Set[str]) -> set[str]:
        return {*labels, *(key for key, name in self.names.items() if name in labels)}


@dataclass(frozen=True)
class Candidate:
    reason: str  # why it is to be delivered, or why not
    part: Part | None = None  # only if it is
    judges: int = 0
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)  # by the running model's version


def make_candidate(material: Material, risks: Risks) -> Candidate:
    base = [sample for sample in material.base if sample.row.subject not in material.gone]
    in_base = material.keys_of({sample.row.subject for sample in base})
    site = [sample for sample in material.site if sample.row.subject not in in_base]  # or they would be two people
    judges = _judges(material, site)
    cohort = [*base, *(s for s in site if not is_held_out(s.row.subject) and s.row.subject not in judges)]

    if (people := sum(len(strides) >= MIN_STRIDES for strides in _strides(cohort).values())) < MIN_PEOPLE:
        return Candidate(f"Only {counted(people, 'person', 'people')} can be trained on, and it takes {MIN_PEOPLE}.")
    if material.running and not judges and not material.withdrawn:
        return Candidate(
            f"A comparison takes {LEAST_JUDGES} people with {LEAST_STRIDES} strides whom the running model has not "
            "seen, and there are too few to hold out."
        )
    part = train_parts(cohort, "plda")["mat"]
    if not material.running:
        return Candidate("It is the site's first.", part)
    comparisons = _compare_with_running(part, material, judges, risks) if judges else {}
    reason, is_wanted = _conclude(list(comparisons.values()), len(material.withdrawn))
    return Candidate(reason, part if is_wanted else None, len(judges), comparisons)


def _judges(material: Material, site: Sequence[Sample]) -> dict[str, list[Capture]]:
    """The judges' strides. With no model to beat, or too few judges to tell, there are none."""
    able = {key: strides for key, strides in _strides(site).items() if len(strides) >= LEAST_STRIDES}
    seen = material.keys_of({subject for model in material.running for subject in model.parts["mat"].subjects})
    chosen = choose_judges(able, seen)
    return {key: able[key] for key in chosen} if material.running and len(chosen) >= LEAST_JUDGES else {}


def _strides(samples: Sequence[Sample]) -> dict[str, list[Capture]]:
    return by_subject((sample.row, sample.capture) for sample in samples if sample.capture)


def _compare_with_running(
    part: Part, material: Material, judges: Mapping[str, Sequence[Capture]], risks: Risks
) -> dict[str, Comparison]:
    def trial(model: ModelFolder) -> Trial:
        recognisers = Recognisers(model)
        recognisers.load({"mat"})  # one that cannot be loaded must not pass for one that admits nobody
        return Trial(recognisers, judges, material.guests, risks)

    new = trial(ModelFolder(material.running[0].path, "new", {"mat": part}))
    return {
        model.version: compare(trial(model), new, risks, len(part.subjects) / len(model.parts["mat"].subjects))
        for model in material.running
    }


def _conclude(comparisons: Sequence[Comparison], withdrawn: int) -> tuple[str, bool]:
    """The reason, and whether to deliver. A withdrawal overrides everything but a clear danger."""
    findings = [comparison.finding for comparison in comparisons]
    if comparisons and all(comparison.is_better for comparison in comparisons):
        return findings[0], True
    if Finding.UNSAFE in findings:
        return Finding.UNSAFE, False
    if withdrawn:
        reason = f"It leaves out those who have withdrawn or been erased: {withdrawn}."
        caveat = "It may admit fewer guests." if comparisons else "There are too few judges to compare it."
        return f"{reason} {caveat}", True
    return next(comparison.finding for comparison in comparisons if not comparison.is_better), False
