from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.cli.guest_options import (
    CustomerOption,
    GuestArgument,
    WearsOption,
    given,
    which_guest,
    who_has,
)
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def consent(
    guest: GuestArgument = None,
    recognition: Annotated[bool | None, typer.Option(help="To be recognised by their feet.")] = None,
    training: Annotated[bool | None, typer.Option(help="That their strides are used to train a model.")] = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Record that a guest gave or withdrew consent. Withdrawal deletes what it covered, and keeps the wristband."""
    from solegate.protocol.commands import SetConsent
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach

    answers = given(recognition=recognition, training=training)
    command = build(SetConsent, **which_guest(guest, customer, wristband), **answers)
    with reach(config, unit) as client:
        key = client.ask(command).guest_key
        print(f"Recorded for {who_has(client, key)}, in the name of {printable(client.operator)}.")
