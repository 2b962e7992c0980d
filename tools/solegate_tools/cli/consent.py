from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def consent(
    guest: GuestArgument,
    recognition: Annotated[bool | None, typer.Option(help="To be recognised by their feet.")] = None,
    training: Annotated[bool | None, typer.Option(help="That their strides are used to train a model.")] = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Record that a guest gave or withdrew consent. Withdrawal deletes what it covered, and keeps the wristband."""
    from solegate.protocol.commands import SetConsent
    from solegate_tools.client.unit import build, reach

    with reach(config, unit) as client:
        answers = {"recognition": recognition, "training": training}
        client.ask(build(SetConsent, guest=guest, operator=client.operator, **answers))
    print(f"Recorded for {printable(guest)}, in the name of {printable(client.operator)}.")
