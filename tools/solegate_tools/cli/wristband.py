from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app("Assign or block a wristband.")


@app.command()
def assign(
    guest: GuestArgument,
    number: Annotated[str, typer.Argument(help="As the reader sends it.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Give a guest a wristband, in place of any that they had. A new name makes a new guest."""
    from solegate.protocol.commands import AssignWristband
    from solegate_tools.client.unit import build, reach

    command = build(AssignWristband, guest=guest, wristband=number)
    with reach(config, unit) as client:
        others = [client.name_of(key) for key in client.ask(command).taken_from]
    print(f"{printable(guest)} has wristband {command.wristband}.")
    for other in others:
        print(f"{printable(other)} had it before, and now has none.")


@app.command()
def block(guest: GuestArgument, config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Block a guest's wristband at every door, until it is assigned again."""
    from solegate.protocol.commands import BlockWristband
    from solegate_tools.client.unit import build, send

    send(config, unit, build(BlockWristband, guest=guest))
    print(f"The wristband of {printable(guest)} is blocked.")
