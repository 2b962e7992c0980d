import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def set_pass(
    guest: GuestArgument,
    valid_from: Annotated[str | None, typer.Option("--from", metavar="TIME", help="2027-03-01, or with 14:30.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="A date alone includes that whole day.")] = None,
    door: Annotated[list[str] | None, typer.Option(help="Only this door. Repeat it for several.")] = None,
    companions: Annotated[int, typer.Option(help="People who may come in with the guest.")] = 0,
    longer: Annotated[bool, typer.Option("--longer", help="The door stays open longer.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Replace a guest's pass. What is left out is not limited. Times are this computer's, unless they have a zone."""
    from solegate.protocol.commands import SetPass
    from solegate_tools.client.unit import build, reach

    times = {"valid_from": _moment(valid_from, days_on=0), "valid_until": _moment(until, days_on=1)}
    command = build(SetPass, guest=guest, doors=door or None, companions=companions, longer=longer, **times)
    if command.valid_until and command.valid_until < datetime.now(UTC) - timedelta(hours=12):
        raise SolegateError("That end is long past, so the guest's biometrics would be deleted. Check the date.")
    with reach(config, unit) as client:
        client.ask(command)
    limits = [
        f"{word} {time:%Y-%m-%d %H:%M}" for word, time in zip(("from", "until"), times.values(), strict=True) if time
    ]
    print(f"{printable(guest)} may enter {' '.join(limits) or 'at any time'}, at {', '.join(door or ['every door'])}.")
    if client.desk and (unknown := sorted(set(door or ()) - client.desk.units.keys())):
        print(f"No unit called {', '.join(unknown)} has ever been online. Check the spelling.", file=sys.stderr)


def _moment(text: str | None, days_on: int) -> datetime | None:
    if text is None:
        return None
    try:
        is_date = len(text.strip()) <= len("2027-03-01")
        return (datetime.fromisoformat(text.strip()) + timedelta(days_on * is_date)).astimezone()
    except (ValueError, OverflowError):
        raise SolegateError(f"{text!a} is not a time. Write it as 2027-03-01, or as '2027-03-01 14:30'.") from None
