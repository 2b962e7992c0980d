from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app

app = new_app()


@app.command()
def open_door(
    people: Annotated[int, typer.Option(help="How many may cross before it counts as tailgating.")] = 1,
    longer: Annotated[bool, typer.Option("--longer", help="Keep it open longer.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Open a door now."""
    from solegate.protocol.commands import Open
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import send

    send(config, unit, build(Open, people=people, longer=longer), "door")
    print("Opened.")
