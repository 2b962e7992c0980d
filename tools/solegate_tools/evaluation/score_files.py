"""`solegate score`: two manifests in, a table of scores out. A bad file costs only its own rows."""

from pathlib import Path

from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.models.folder import read_model
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture, is_scan, modality_of, naming, read_capture
from solegate_tools.dataset.manifest import Row, by_subject, read_manifest
from solegate_tools.display.spreadsheet import write_csv
from solegate_tools.evaluation.remarks import remarks_on
from solegate_tools.evaluation.scoring import Scorer, Scores, Templates, make_templates, matcher_columns, score_table
from solegate_tools.parallel import each

MAX_PAIRS = 10_000_000  # about a gigabyte of CSV


def score_files(model: Path, enrol: Path, probe: Path, out: Path, dpi: float | None) -> tuple[list[str], str]:
    """Write the table of scores. Returns what went wrong with single files, and a summary."""
    enrolments = list({(row.subject, row.path): row for row in read_manifest(enrol)}.values())
    guests = list(dict.fromkeys(row.subject for row in enrolments))
    probes = {row.given: row.path for row in read_manifest(probe, anonymous=True)}
    if out.resolve() in (enrol.resolve(), probe.resolve()):
        raise SolegateError(f"{out} is one of the manifests. Name another file for the scores.")
    if out.is_dir() or (out.exists() and out.suffix.lower() != ".csv"):
        raise SolegateError(f"{out} exists and is not a CSV file. Name another file for the scores.")
    if len(guests) * len(probes) > MAX_PAIRS:
        raise SolegateError(f"{probe} and {enrol} make over {MAX_PAIRS:,} pairs. Score the probes in batches.")
    recognisers = Recognisers(read_model(model))
    recognisers.load({modality_of(row.path) for row in enrolments})

    templates, lengths_mm, problems = _enrol(recognisers, enrolments, dpi)
    scorer = Scorer(recognisers, templates)

    def attempt(path: Path) -> tuple[Scores | SolegateError, list[str]]:
        try:
            scores = scorer.score(capture := read_capture(path, recognisers.geometry, dpi))
        except SolegateError as error:
            return naming(path, error), []
        return scores, list(remarks_on(path, capture, scores, scorer, lengths_mm))

    attempts = each(attempt, probes.values(), "Scoring")
    results = {given: result for given, (result, _) in zip(probes, attempts, strict=True)}
    problems += [remark for _, remarks in attempts for remark in remarks]
    failures = [f"Not scored: {result}" for result in results.values() if isinstance(result, SolegateError)]
    scores = {given: result if isinstance(result, Scores) else Scores() for given, result in results.items()}
    write_csv(out, score_table(scores, guests, Risks(), matcher_columns(any(map(is_scan, probes.values())))))
    return problems + failures, (
        f"Scored {len(probes) - len(failures)} of {len(probes)} probes "
        f"against {len(templates)} of {len(guests)} guests, into {out}."
    )


def _enrol(
    recognisers: Recognisers, rows: list[Row], dpi: float | None
) -> tuple[dict[str, Templates], set[float], list[str]]:
    """The guests' templates, the lengths of their soles, and what went wrong."""

    def read(row: Row) -> Capture | SolegateError:
        try:
            recognisers.load({modality_of(row.path)})  # a kind that the model lacks must not cost the guest the other
            return read_capture(row.path, recognisers.geometry, dpi)
        except SolegateError as error:
            return naming(row.path, error)

    captures = each(read, rows, "Reading files")
    files = by_subject(zip(rows, captures, strict=True))

    def enrol(name: str) -> Templates | SolegateError:
        try:
            return make_templates(
                recognisers, [name], [capture for capture in files[name] if isinstance(capture, Capture)]
            )
        except SolegateError as error:
            return error

    results = dict(zip(files, each(enrol, files, "Enrolling"), strict=True))
    problems = [f"Skipped a file. {capture}" for capture in captures if isinstance(capture, SolegateError)]
    problems += [f"Not enrolled: {name}. {why}" for name, why in results.items() if isinstance(why, SolegateError)]
    usable = [capture for capture in captures if isinstance(capture, Capture)]
    problems += [warning for capture in usable for warning in capture.warnings]
    lengths_mm = {sole.length_mm for sole in Capture.of_all(usable).soles}
    return {name: result for name, result in results.items() if isinstance(result, dict)}, lengths_mm, problems
