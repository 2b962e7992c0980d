from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import DpiOption, GeometryOption, ManifestArgument, MethodOption, geometry_of, warn

app = new_app()
Experiment = StrEnum("Experiment", "enrolment feet sensors conditions cohort all")
MAX_DENSER = 4


@app.command()
def evaluate(
    manifest: ManifestArgument,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="For report.html and scores.csv.")] = Path("evaluation"),
    method: MethodOption = "plda",
    folds: Annotated[int, typer.Option(min=2, help="Fewer folds give larger galleries and smaller cohorts.")] = 5,
    only_fold: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Test only this fold, such as people who were kept aside.")
    ] = None,
    strides: Annotated[int, typer.Option(min=1, help="How many strides to enrol on.")] = 5,
    scans: Annotated[int, typer.Option(min=1, help="How many scans to enrol on.")] = 1,
    experiment: Annotated[list[Experiment] | None, typer.Option(help="Add an experiment. May be repeated.")] = None,
    denser: Annotated[
        tuple[float, Path] | None,
        typer.Option(metavar="FACTOR MANIFEST", help="Add recordings from a denser mat to the sensors experiment."),
    ] = None,
    dpi: DpiOption = None,
    config: GeometryOption = None,
) -> None:
    """Measure error rates on people held out of training, and write a report. List each person's files in order."""
    from solegate_tools.dataset.cohort import read_samples
    from solegate_tools.evaluation.evaluate import REPORT, SCORES, Plan, evaluate
    from solegate_tools.evaluation.report import as_plain_text

    if out.is_file() or (out / SCORES).resolve() == manifest.resolve():
        raise SolegateError(f"Writing to {out} would replace a file of yours. Name another folder with --out.")
    if denser and not 1 < denser[0] <= MAX_DENSER:
        raise SolegateError(f"--denser takes a factor above 1 and up to {MAX_DENSER}, such as 1.5.")
    chosen = {*(experiment or ()), *(["sensors"] if denser else ())}
    geometry = geometry_of(config)
    samples = read_samples(manifest, geometry, dpi)
    dense = read_samples(denser[1], geometry.denser(denser[0]), dpi) if denser else []
    warn([f"Failed: {sample.problem}" for sample in samples + dense if sample.problem])
    warn([warning for sample in samples for warning in sample.warnings])
    plan = Plan(method, folds, strides, scans, set(Experiment) if "all" in chosen else chosen, dense, only_fold)
    try:
        report = evaluate(f"From {manifest.name}", samples, plan, out)
    except SolegateError as error:
        raise SolegateError(f"{manifest}: {error}") from None
    print(f"{as_plain_text(report)}\n\nWrote {out / REPORT} and {out / SCORES}.")
