from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, fail_if_left_out, new_app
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
    """Write out everything that is held on one guest: at a unit, or from a desk at every unit.

    Exits with 1 if a unit is missing from it.
    """
    from solegate_tools.client.export import gather_holdings, write_export
    from solegate_tools.client.site import connect
    from solegate_tools.display.guests import who_is

    who = which_guest(guest, customer, wristband)
    with connect(config, unit) as site:
        holdings, left_out = gather_holdings(site, **who)
    write_export(out, holdings)
    found = next(iter(holdings.values())).record.guest
    print(f"Wrote {out}, with what is held on {who_is(found)} at {', '.join(sorted(holdings))}.")
    fail_if_left_out(left_out)
