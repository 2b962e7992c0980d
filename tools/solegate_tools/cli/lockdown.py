from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app

app = new_app()


@app.command()
def lockdown(
    off: Annotated[bool, typer.Option("--off", help="End the lockdown.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Keep everyone out, at every door. Leaving is never affected."""
    from solegate.protocol.commands import Lockdown
    from solegate_tools.client.site import send

    if send(config, unit, Lockdown(on=not off)).only_here:
        raise SolegateError(
            "Only this unit has the order so far, because it is out of touch with the site. Try another."
        )
    print(
        "The lockdown has ended." if off else "The site is locked down.", "Doors that are off learn it on their return."
    )
