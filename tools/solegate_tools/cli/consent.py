from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import (
    INSTALLED,
    ConfigOption,
    UnitOption,
    at_units,
    fail_if_unconfirmed,
    guest_of,
    new_app,
)
from solegate_tools.cli.guest_options import (
    CustomerOption,
    GuestArgument,
    LearningOption,
    WearsOption,
    given,
    which_guest,
)
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def consent(
    guest: GuestArgument = None,
    recognition: Annotated[bool | None, typer.Option(help="To be recognised by their feet.")] = None,
    learning: LearningOption = None,
    training: Annotated[bool | None, typer.Option(help="That their strides are used to train a model.")] = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Record that a guest gave or withdrew consent. Withdrawal deletes what it covered, and keeps the wristband.

    It names the units that have not yet confirmed a withdrawal.
    """
    from solegate.protocol.commands import SetConsent
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import connect

    answers = given(recognition=recognition, learning=learning, training=training)
    command = build(SetConsent, **which_guest(guest, customer, wristband), **answers)
    with connect(config, unit) as site:
        outcome = site.order(command)
    print(f"Recorded for {guest_of(outcome)} {at_units(outcome)}, in the name of {printable(site.operator)}.")
    try:
        fail_if_unconfirmed(outcome)
    except SolegateError as unconfirmed:  # the consent is recorded all the same, which is what was asked
        typer.echo(unconfirmed, err=True)
