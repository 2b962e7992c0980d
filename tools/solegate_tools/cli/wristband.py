from typing import TYPE_CHECKING, Annotated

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
    reach_in_site_time,
)
from solegate_tools.cli.guest_options import (
    CompanionsOption,
    CustomerOption,
    DoorOption,
    FromOption,
    GuestArgument,
    LongerOption,
    NewOption,
    TicketOption,
    UntilOption,
    WearsOption,
    given,
    pass_terms,
    report_saved,
    which_guest,
)

if TYPE_CHECKING:
    from solegate_tools.client.unit import UnitClient

app = new_app("Assign or block a wristband.")


@app.command()
def assign(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[GUEST] [NUMBER]", help="As it is printed, or as a reader sends it.")
    ] = None,
    tap: Annotated[bool, typer.Option("--tap", help="Take the number from a tap on reception's reader.")] = False,
    customer: CustomerOption = None,
    new: NewOption = False,
    replace: Annotated[bool, typer.Option("--replace", help="It is the guest of that name, and no namesake.")] = False,
    ticket: TicketOption = None,
    valid_from: FromOption = None,
    until: UntilOption = None,
    door: DoorOption = None,
    companions: CompanionsOption = None,
    longer: LongerOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Give a guest a wristband, and with --ticket or --until a pass. A new name makes a new guest."""
    from solegate.protocol.commands import AssignWristband
    from solegate_tools.client.arguments import build

    guest = list(words or ())
    number = guest.pop() if guest and not tap else None
    if len(guest) > 1 or not (guest or customer) or not (number or tap):
        raise SolegateError("Give a guest, and then a number or --tap. Put quotes around a name that has spaces.")
    who = which_guest(guest[0] if guest else None, customer)
    with reach_in_site_time(config, unit, "reception" if tap else "any") as client:
        terms = pass_terms(valid_from, until, door, companions, longer, ticket)
        how = given(new=new or None, replace=replace or None, add_pass=terms or None)
        number = number or _await_tap(client)
        report_saved(client, client.ask(build(AssignWristband, **who, wristband=number, **how)))


def _await_tap(client: "UnitClient") -> str:
    from solegate.protocol.commands import ReadWristband

    print(f"Tap the wristband at {client.unit}.", flush=True)
    if (number := client.ask(wait := ReadWristband()).wristband) is None:
        raise SolegateError(f"No wristband was tapped in {wait.timeout_s:.0f} s. If one was, run `solegate doctor`.")
    print(f"It is {number}.")
    return number


@app.command()
def block(
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Block a guest's wristband at every door, until it is assigned again. Exits with 1 unless all confirm."""
    from solegate.protocol.commands import BlockWristband
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import connect

    command = build(BlockWristband, **which_guest(guest, customer, wristband))
    with connect(config, unit) as site:
        outcome = site.order(command)
    print(f"Blocked the wristband of {guest_of(outcome)} {at_units(outcome)}.")
    fail_if_unconfirmed(outcome)
