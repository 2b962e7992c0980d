from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app, warn_left_out

app = new_app()


@app.command()
def collect(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Use the same one each time: it is kept up to date.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Fetch the strides of guests who agreed to training, as a manifest for `train`."""
    from solegate_tools.client.collection import MANIFEST, collect_into
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        units, left_out = site.every_unit()
        strides = collect_into(out, units)
    print(f"{out / MANIFEST} lists {sum(strides.values())} strides of {len(strides)} guests.")
    warn_left_out(left_out)
