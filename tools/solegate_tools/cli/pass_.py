from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app, reach_in_site_time
from solegate_tools.cli.guest_options import (
    CompanionsOption,
    CustomerOption,
    DoorOption,
    FromOption,
    GuestArgument,
    LongerOption,
    TicketOption,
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
    ticket: TicketOption = None,
    valid_from: FromOption = None,
    until: UntilOption = None,
    door: DoorOption = None,
    companions: CompanionsOption = None,
    longer: LongerOption = None,
    zone: Annotated[list[str] | None, typer.Option(help="Only this zone. Repeat it for several.")] = None,
    hours: Annotated[list[str] | None, typer.Option(help="Such as 'Mon-Fri 22:00-02:00'. Repeat it for more.")] = None,
    visits: Annotated[str | None, typer.Option(metavar="NUMBER", help="In all, with those that are used.")] = None,
    lasts: Annotated[str | None, typer.Option(metavar="LENGTH", help="From the first entry, such as 3h.")] = None,
    stay: Annotated[str | None, typer.Option(metavar="LENGTH", help="For each visit.")] = None,
    every_door: Annotated[bool, typer.Option("--every-door", help="Lift the limit on doors.")] = False,
    pass_id: Annotated[str | None, typer.Option("--id", help="Which pass, if the guest has several.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Give one more pass, with only these terms.")] = False,
    end: Annotated[bool, typer.Option("--end", help="End the pass now.")] = False,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Give a guest a pass, or change only what is given of theirs.

    Times are the site's, or with no rules this computer's.
    A --from in the future with a later --until is a renewal: the pass that they have goes on beside it.
    So it does beside a --ticket. `unlimited` lifts the limit of --zone, --hours, --visits, --lasts or --stay.
    """
    from solegate.protocol.commands import EditPass
    from solegate.roster.durations import UNLIMITED
    from solegate_tools.client.arguments import build
    from solegate_tools.display.guests import change_lines

    if (every_door and door) or (end and add):
        raise SolegateError("Those options contradict each other. Give --add or --end, and --door or --every-door.")
    typed = given(zones=zone or None, hours=hours or None, visits=visits, lasts=lasts, stay=stay)
    limits = {name: None if value in (UNLIMITED, [UNLIMITED]) else value for name, value in typed.items()}
    if every_door:
        limits["doors"] = None
    how = given(pass_id=pass_id, action="add" if add else "end" if end else None)
    who = which_guest(guest, customer, wristband)
    with reach_in_site_time(config, unit) as client:
        terms = pass_terms(valid_from, until, door, companions, longer, ticket)
        changed = client.ask(build(EditPass, **who, **terms, **limits, **how))
        print(who_has(client, changed.guest_key), *change_lines(changed), sep="\n")
