from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, at_units, fail_if_unconfirmed, new_app

app = new_app()


@app.command()
def lockdown(
    off: Annotated[bool, typer.Option("--off", help="End the lockdown.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Keep everyone out, at every door. Leaving is never affected. Exits with 1 unless every unit confirms."""
    from solegate.protocol.commands import Lockdown
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        outcome = site.order(Lockdown(on=not off))
    if outcome.is_complete:
        print("The lockdown has ended." if off else "The site is locked down.", f"Confirmed {at_units(outcome)}.")
    else:
        print("The lockdown has ended only" if off else "Locked down only", f"{at_units(outcome)}.")
    fail_if_unconfirmed(outcome)
