"""The recipe: from a manifest's samples to a report and its scores."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.files import write_atomically
from solegate.models.mat import MethodName
from solegate_tools.dataset.captures import is_scan
from solegate_tools.dataset.cohort import Sample
from solegate_tools.dataset.manifest import by_subject
from solegate_tools.display.spreadsheet import as_text, write_csv
from solegate_tools.evaluation import sections
from solegate_tools.evaluation.door import DoorTrials
from solegate_tools.evaluation.experiments import EXPERIMENTS, geometry_of, measure
from solegate_tools.evaluation.protocol import Fold, Study
from solegate_tools.evaluation.report import Report, Section, as_html
from solegate_tools.evaluation.returning_section import returning_guests
from solegate_tools.evaluation.scoring import matcher_columns, score_table
from solegate_tools.parallel import track

REPORT, SCORES = "report.html", "scores.csv"
LIMITS = (
    "Intervals come from resampling people, and are never narrower than those of independent trials. "
    "The figures hold for people, days and floors like those of the manifest, and for no others."
)


@dataclass(frozen=True)
class Plan:
    method: MethodName = "plda"
    folds: int = 5
    strides: int = 5  # to enrol on
    scans: int = 1
    experiments: Collection[str] = ()
    denser: Sequence[Sample] = ()  # the same people on a denser mat
    only_fold: int | None = None


def evaluate(title: str, samples: Sequence[Sample], plan: Plan, out: Path) -> Report:
    walks, scans = _people(samples, scans=False), _people(samples, scans=True)
    if plan.experiments and not walks:
        raise SolegateError("The experiments are on strides, and there are only scans. Leave them out.")
    chapters, folds = {}, []
    if walks:
        study = Study(walks, plan.method, plan.strides, plan.folds, plan.only_fold)
        folds += (mat := study.run())
        door = _door(study, mat, "stride")
        if plan.method != "svm":  # whose templates cannot grow
            door.append(returning_guests(study, mat))
        chapters[f"Mat ({plan.method})"] = [*door, *_experiments(study, plan)]
    if scans:
        study = Study(scans, "plda", plan.scans, plan.folds, plan.only_fold)
        folds += (soles := study.run())
        chapters["Scanner"] = [*_door(study, soles, "scan"), sections.matchers(soles, matcher_columns(True))]
    simulated = any(sample.row.simulated for sample in samples)
    warning = "These feet are simulated. The figures say nothing about real guests." if simulated else ""
    report = Report(f"{title}. {LIMITS}", warning, chapters)
    write_csv(out / SCORES, _score_rows(folds, matcher_columns(bool(scans))))
    write_atomically(out / REPORT, as_html(report).encode())
    return report


def _people(samples: Sequence[Sample], scans: bool) -> dict[str, list[Sample]]:
    return by_subject((sample.row, sample) for sample in samples if is_scan(sample.row.path) == scans)


def _door(study: Study, folds: Sequence[Fold], capture: str) -> list[Section]:
    if not any(scores.guests for fold in folds for scores in fold.scores):
        raise SolegateError(f"No {capture} after the enrolments is usable. Look at one with `solegate explain`.")
    door = DoorTrials(folds, scanner=capture == "scan")
    looks = ["one scan"] if capture == "scan" else ["1st stride", "by the 2nd"]
    return [
        sections.errors(study, folds, capture),
        sections.with_claim(door, looks),
        sections.with_no_claim(door, looks),
        *([sections.on_a_lane(door), sections.behind_a_guest(door)] if capture == "stride" else []),
    ]


def _experiments(study: Study, plan: Plan) -> Iterator[Section]:
    for name in track([name for name in EXPERIMENTS if name in plan.experiments], "Experiments"):
        title, text, experiment = EXPERIMENTS[name]
        results = list(experiment(study))
        if name == "sensors" and plan.denser:
            dense = replace(study, people=_people(plan.denser, scans=False), models={})
            results.append(measure(f"{geometry_of(dense).per_mat} sensors", dense))
        yield sections.experiment(title, text, results)


def _score_rows(folds: Sequence[Fold], matchers: Sequence[str]) -> Iterator[Sequence[str]]:
    """The rows of scores.csv: those that `solegate score` writes, with a column for each probe's subject."""
    for number, fold in enumerate(folds):
        scores = {probe.label: scores for probe, scores in zip(fold.probes, fold.scores, strict=True)}
        rows = score_table(scores, fold.guests, Risks(), matchers)
        header = next(rows)
        if number == 0:
            yield [*header, "subject"]
        subjects = (as_text(probe.row.subject) for probe in fold.probes for _ in fold.guests)
        yield from ([*row, subject] for row, subject in zip(rows, subjects, strict=True))
