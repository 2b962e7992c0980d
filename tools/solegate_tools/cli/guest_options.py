"""What the commands about one guest share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from solegate.errors import SolegateError

if TYPE_CHECKING:
    from solegate.protocol.results import Saved
    from solegate_tools.client.unit import UnitClient

GuestArgument = Annotated[str | None, typer.Argument(metavar="GUEST", help="A guest's name, or their key.")]
CustomerOption = Annotated[str | None, typer.Option(metavar="ID", help="The guest's id in the ticketing system.")]
WearsOption = Annotated[str | None, typer.Option("--wristband", metavar="NUMBER", help="The guest who wears it.")]
NewOption = Annotated[bool, typer.Option("--new", help="Make a new guest although one has that name.")]
FromOption = Annotated[str | None, typer.Option("--from", metavar="TIME", help="A date, a time, +3h or now.")]
UntilOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="A date (that whole day), 15:00, '2027-03-01 15:00', +3h or never.")
]
TicketOption = Annotated[str | None, typer.Option(metavar="NAME", help="Give them one of the site's tickets.")]
DoorOption = Annotated[list[str] | None, typer.Option(help="Only this door. Repeat it for several.")]
CompanionsOption = Annotated[int | None, typer.Option(help="People who may come in with the guest.")]
LongerOption = Annotated[bool | None, typer.Option("--longer/--no-longer", help="The door stays open longer.")]
LearningOption = Annotated[
    bool | None,
    typer.Option("--learning/--no-learning", help="That doors add their visits' strides to their template."),
]


def given(**options: Any) -> dict[str, Any]:
    """The options that were typed."""
    return {name: value for name, value in options.items() if value is not None}


def which_guest(guest: str | None, customer: str | None, wristband: str | None = None) -> dict[str, Any]:
    if who := given(guest=guest, customer=customer, wristband=wristband):
        return who
    raise SolegateError("Say which guest: give their name or key, or --customer.")


def pass_terms(
    valid_from: str | None,
    until: str | None,
    doors: list[str] | None,
    companions: int | None,
    longer: bool | None,
    ticket: str | None,
) -> dict[str, Any]:
    from solegate_tools.client.arguments import pass_times

    terms = given(doors=doors or None, companions=companions, longer=longer, ticket=ticket)
    return terms | pass_times(valid_from, until)


def who_has(client: "UnitClient", key: str) -> str:
    from solegate_tools.display.guests import who_is

    return who_is(guest) if (guest := client.guest(key)) else key


def report_saved(client: "UnitClient", saved: "Saved") -> None:
    """Say who a command made or found, and what they may do."""
    from solegate_tools.display.guests import change_lines

    print(f"{'New guest' if saved.created else 'Existing guest'}: {who_has(client, saved.guest_key)}")
    for line in change_lines(saved):
        print(line)
    if saved.wristband_blocked:
        print("That wristband has been blocked, and opens nothing. If it was found, use `solegate wristband assign`.")
    for key in saved.taken_from:
        print(f"{who_has(client, key)} had that wristband before, and now has none.")
