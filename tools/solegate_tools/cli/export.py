from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app

app = new_app()


@app.command()
def export(
    guest: GuestArgument,
    out: Annotated[Path, typer.Option(help="The ZIP file to write. It is not encrypted.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Write out everything that is held on one guest: at a unit, or from a desk at every online unit."""
    from solegate_tools.client.export import fetch_holdings, write_export
    from solegate_tools.client.unit import reach

    with reach(config, unit) as client:
        holdings = {each.unit: fetch_holdings(each, guest) for each in client.everywhere(only=unit)}
    write_export(out, holdings)
    print(f"Wrote {out}, with what is held at {', '.join(holdings)}.")
