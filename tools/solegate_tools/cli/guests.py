import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import (
    INSTALLED,
    ConfigOption,
    UnitOption,
    is_for_subcommand,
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
    who_has,
)

app = new_app()


@app.callback(invoke_without_command=True)
def guests(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    guest: Annotated[str | None, typer.Option(help="Only those with this name or key.")] = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    to_ask: Annotated[bool, typer.Option("--to-ask", help="Only those still to be asked about learning.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """List or find guests. The commands below add and change them."""
    if is_for_subcommand(context, unit):
        return
    from solegate_tools.display.guests import HEADER, is_to_be_asked, pass_lines, row_of
    from solegate_tools.display.terminal import print_table

    who = given(guest=guest, customer=customer, wristband=wristband)
    with reach_in_site_time(config, unit) as client:
        found = sorted(client.guests(**who), key=lambda each: each.guest.casefold())
    if who and not found:
        raise SolegateError("No guest fits that.")
    if to_ask:
        found = list(filter(is_to_be_asked, found))
    if as_json:
        sys.stdout.writelines(json.dumps(each.model_dump(exclude_unset=True)) + "\n" for each in found)
    elif found:
        print_table(HEADER, map(row_of, found))
        if who and len(found) == 1 and len(found[0].passes) > 1:
            print(*pass_lines("has", found[0].passes), sep="\n")
    elif to_ask:
        print("Nobody is still to be asked.")
    else:
        print("No guests yet. Add one with `solegate guests add`.")


@app.command()
def add(
    name: str,
    customer: CustomerOption = None,
    wristband: Annotated[str | None, typer.Option(metavar="NUMBER", help="A wristband to give them.")] = None,
    new: NewOption = False,
    group: Annotated[list[str] | None, typer.Option(help="Such as staff. Repeat it for several.")] = None,
    ticket: TicketOption = None,
    valid_from: FromOption = None,
    until: UntilOption = None,
    door: DoorOption = None,
    companions: CompanionsOption = None,
    longer: LongerOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Add a guest with their wristband and pass, or bring the one with that customer id up to date."""
    from solegate.protocol.commands import SetGuest
    from solegate_tools.client.arguments import build

    with reach_in_site_time(config, unit) as client:
        fields = given(customer=customer, wristband=wristband, groups=group or None)
        if terms := pass_terms(valid_from, until, door, companions, longer, ticket):
            if until is None and ticket is None:
                raise SolegateError("Say when the pass ends, with --until DATE or --until never.")
            fields |= {"add_pass": terms} if ticket else {"passes": [terms]}
        command = build(SetGuest, guest=name, new=new, **fields)
        was = client.guests(customer=customer) if customer else []
        saved = client.ask(command)
        report_saved(client, saved)
        if wristband and was and was[0].wristband not in (None, command.wristband) and not saved.wristband_blocked:
            print(f"Their wristband {was[0].wristband} no longer opens anything.")


@app.command()
def rename(
    to: Annotated[str, typer.Option(metavar="NAME", help="The name from now on.")],
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Change a guest's name."""
    from solegate.protocol.commands import SetGuest
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach

    with reach(config, unit) as client:
        key = client.key_of(**which_guest(guest, customer, wristband))
        was = who_has(client, key)
        client.ask(build(SetGuest, guest=key, name=to))
        print(f"{was} is now {who_has(client, key)}.")
        if len(client.guests(guest=to)) > 1:
            print("Another guest has that name too, so it now finds neither.")


@app.command()
def link(
    customer: Annotated[str, typer.Option(metavar="ID", help="Their id in the ticketing system from now on.")],
    guest: GuestArgument = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Give a guest their customer id."""
    from solegate.protocol.commands import SetGuest
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach

    with reach(config, unit) as client:
        key = client.key_of(**which_guest(guest, None, wristband))
        if (was := client.guest(key)) and was.customer not in (None, customer) and guest != key:
            raise SolegateError(f"{who_has(client, key)} has a customer id already. To change it, give their key.")
        report_saved(client, client.ask(build(SetGuest, guest=key, customer=customer)))


@app.command("group")
def set_groups(
    guest: GuestArgument = None,
    group: Annotated[list[str] | None, typer.Option("--in", metavar="GROUP", help="Repeat it for several.")] = None,
    none: Annotated[bool, typer.Option("--none", help="Take them out of every group.")] = False,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Say which groups a guest is in, such as staff. These replace the groups that they were in."""
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    if bool(group) == none:
        raise SolegateError("Give their groups with --in, or say --none.")
    with connect(config, unit) as site:
        saved = Visits(site).set_groups(group or [], which_guest(guest, customer, wristband))
        print(f"{who_has(site.unit(), saved.guest_key)} is in {', '.join(group or ()) or 'no group'}.")


@app.command("import")
def import_guests(
    file: Annotated[Path, typer.Argument(help="A CSV file, in UTF-8.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what would happen, and change nothing.")] = False,
    time_zone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Such as Europe/Berlin. By default the site's, or this computer's."),
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy", help="Whether 01/02/2027 begins with the day or the month.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING=MEANING", help="What a column holds, such as Zone=doors or Notes=ignore."),
    ] = None,
    door: Annotated[list[str] | None, typer.Option(metavar="UNIT", help="A door for rows that name none.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the passes that earlier imports gave.")] = False,
    replace_wristbands: Annotated[
        bool, typer.Option("--replace-wristbands", help="Give the file's wristband to a guest who has another.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="The report as one JSON object.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Add or update guests, wristbands and passes from a ticketing system's CSV. It can be run again."""
    from solegate.protocol.commands import ImportGuests
    from solegate.protocol.imports import MOST_BYTES
    from solegate.table import read_text
    from solegate_tools.client.arguments import build
    from solegate_tools.client.time_zone import local_time_zone
    from solegate_tools.display.imports import print_report, progress_bar

    if not all("=" in each for each in column or ()):
        raise SolegateError("Give --column a heading and its meaning, such as --column Zone=doors.")
    command = build(
        ImportGuests,
        csv=read_text(file, MOST_BYTES),
        dry_run=dry_run,
        date_order=date_order,
        columns=dict(each.rsplit("=", 1) for each in column or ()),
        doors=door or None,
        add=add,
        replace_wristbands=replace_wristbands,
    )
    with reach_in_site_time(config, unit) as client, progress_bar() as show:
        report = client.ask(build(ImportGuests, **command.arguments(), time_zone=time_zone or local_time_zone()), show)
    if as_json:
        print(report.model_dump_json())
    else:
        print_report(report)
    if report.bad:
        raise typer.Exit(1)
