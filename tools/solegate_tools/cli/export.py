from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app, warn_left_out
from solegate_tools.cli.guest_options import (
    CustomerOption,
    GuestArgument,
    WearsOption,
    which_guest,
)

app = new_app()


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The ZIP file to write. It is not encrypted.")],
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Write out everything that is held on one guest: at a unit, or from a desk at every online unit."""
    from solegate_tools.client.export import fetch_holdings, write_export
    from solegate_tools.client.site import connect
    from solegate_tools.display.guests import who_is

    who = which_guest(guest, customer, wristband)
    with connect(config, unit) as site:
        units, left_out = site.every_unit()
        holdings = {each.unit: fetch_holdings(each, **who) for each in units}
    write_export(out, holdings)
    print(f"Wrote {out}, with what is held on {who_is(holdings[units[0].unit].record.guest)} at {', '.join(holdings)}.")
    warn_left_out(left_out)
