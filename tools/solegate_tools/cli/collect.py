from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, fail_if_left_out, new_app
from solegate_tools.display.terminal import counted

app = new_app()


@app.command()
def collect(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Use the same one each time: it is kept up to date.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Fetch the strides of guests who agreed to training, as a manifest for `train`.

    Exits with 1 if a unit is missing.
    """
    from solegate_tools.client.collection import MANIFEST, collect_into, holding
    from solegate_tools.client.site import connect

    with connect(config, unit) as site, holding(out):
        survey = site.survey()
        rows = collect_into(out, survey).rows
    guests = len({row.subject for row in rows})
    print(f"{out / MANIFEST} lists {counted(len(rows), 'stride')} of {counted(guests, 'guest')}.")
    fail_if_left_out(survey.left_out)
