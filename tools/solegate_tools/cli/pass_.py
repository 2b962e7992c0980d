from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.cli.guest_options import (
    CompanionsOption,
    CustomerOption,
    DoorOption,
    FromOption,
    GuestArgument,
    LongerOption,
    UntilOption,
    WearsOption,
    given,
    pass_terms,
    which_guest,
    who_has,
)

app = new_app()


@app.command()
def edit_pass(
    guest: GuestArgument = None,
    valid_from: FromOption = None,
    until: UntilOption = None,
    door: DoorOption = None,
    companions: CompanionsOption = None,
    longer: LongerOption = None,
    every_door: Annotated[bool, typer.Option("--every-door", help="Lift the limit on doors.")] = False,
    pass_id: Annotated[str | None, typer.Option("--id", help="Which pass, if the guest has several.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Give one more pass, with only these terms.")] = False,
    end: Annotated[bool, typer.Option("--end", help="End the pass now.")] = False,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Give a guest a pass, or change only what is given of theirs. Times are this computer's, unless they have a zone.

    A --from in the future with a later --until is a renewal: the pass that they have goes on beside it.
    """
    from solegate.protocol.commands import EditPass
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach
    from solegate_tools.display.guests import change_lines

    terms = pass_terms(valid_from, until, door, companions, longer)
    if (every_door and door) or (end and add):
        raise SolegateError("Those options contradict each other. Give --add or --end, and --door or --every-door.")
    if every_door:
        terms["doors"] = None
    how = given(pass_id=pass_id, action="add" if add else "end" if end else None)
    command = build(EditPass, **which_guest(guest, customer, wristband), **terms, **how)
    with reach(config, unit) as client:
        changed = client.ask(command)
        print(who_has(client, changed.guest_key), *change_lines(changed), sep="\n")
