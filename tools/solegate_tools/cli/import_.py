from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import GeometryOption, warn
from solegate_tools.cli.simulate import DenserOption, OutOption, SeedOption, check_empty, finish, mat_of

app = new_app()


@app.command()
def import_(
    source: Annotated[Path, typer.Argument(metavar="CAD_WALK", help="The data set, with a folder for each person.")],
    out: OutOption,
    seed: SeedOption = 0,
    config: GeometryOption = None,
    denser: DenserOption = 1,
) -> None:
    """Press the steps of the CAD WALK data set on a model of the mat, and write recordings and a manifest."""
    from solegate_tools.simulator.cadwalk import import_steps

    check_empty(out)
    rows, problems = import_steps(source, out, mat_of(config, denser), seed)
    warn(problems)
    if not rows:
        raise SolegateError(f"{source}: no trial has a readable left and right step. Download it again.")
    finish(out, rows)
    print("CAD WALK is by Booth, Keijsers, Huysmans and Sijbers, under CC BY-NC-SA. Its terms apply to these files.")
