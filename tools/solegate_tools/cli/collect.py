from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app

app = new_app()


@app.command()
def collect(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Use the same one each time: it is kept up to date.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Fetch the strides of guests who agreed to training, as a manifest for `train`."""
    from solegate_tools.client.collection import MANIFEST, collect_into
    from solegate_tools.client.unit import reach

    with reach(config, unit) as client:
        strides = collect_into(out, client.everywhere(only=unit))
    print(f"{out / MANIFEST} lists {sum(strides.values())} strides of {len(strides)} guests.")
