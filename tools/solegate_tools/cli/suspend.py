from typing import Annotated

import typer

from solegate_tools.cli.common import (
    INSTALLED,
    ConfigOption,
    UnitOption,
    at_units,
    fail_if_unconfirmed,
    guest_of,
    new_app,
)
from solegate_tools.cli.guest_options import CustomerOption, GuestArgument, WearsOption, which_guest

app = new_app()


@app.command()
def suspend(
    guest: GuestArgument = None,
    off: Annotated[bool, typer.Option("--off", help="End the suspension.")] = False,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Keep a guest out, whatever their passes. They can still leave. Exits with 1 unless every unit confirms."""
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    who = which_guest(guest, customer, wristband)
    with connect(config, unit) as site:
        outcome = Visits(site).suspend(who, on=not off)
    print(f"{guest_of(outcome)} is {'no longer ' if off else ''}suspended {at_units(outcome)}.")
    fail_if_unconfirmed(outcome)
