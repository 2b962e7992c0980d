from datetime import datetime, timedelta
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app
from solegate_tools.terminal import printable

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
    from solegate.control.commands import SetPass
    from solegate_tools.contact import build, send

    times = {"valid_from": _moment(valid_from, days_on=0), "valid_until": _moment(until, days_on=1)}
    send(config, unit, build(SetPass, guest=guest, doors=door or None, companions=companions, longer=longer, **times))
    print(f"{printable(guest)} has a new pass.")


def _moment(text: str | None, days_on: int) -> datetime | None:
    if text is None:
        return None
    try:
        is_date = len(text.strip()) <= len("2027-03-01")
        return (datetime.fromisoformat(text.strip()) + timedelta(days_on * is_date)).astimezone()
    except (ValueError, OverflowError):
        raise SolegateError(f"{text!a} is not a time. Write it as 2027-03-01, or as '2027-03-01 14:30'.") from None
