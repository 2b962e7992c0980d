import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, fail_if_left_out, new_app
from solegate_tools.cli.guest_options import CustomerOption, WearsOption, given
from solegate_tools.client.time_zone import use_time_zone
from solegate_tools.display.spreadsheet import as_text, print_csv, write_csv

if TYPE_CHECKING:
    from solegate.site_time import SiteTime

app = new_app()
COLUMNS = (
    *("time", "unit", "seq", "type", "decision", "reason", "guest", "guest_key"),
    *("score", "rarity", "latency_ms", "method", "model", "detail", "journal", "id", "customer"),
)


@app.command()
def log(
    out: Annotated[Path | None, typer.Option(help="A CSV file. By default the rows go to the screen.")] = None,
    day: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2027-03-01, today or yesterday.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="A date, a time such as 14:30, or -3h.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="A date includes that whole day.")] = None,
    guest: Annotated[str | None, typer.Option(help="Only the guest with this name or key.")] = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    from_seq: Annotated[int, typer.Option("--from", metavar="SEQ", help="Begin here.")] = 1,
    resend: Annotated[bool, typer.Option("--resend", help="Have the unit publish it again instead.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Export the journal as CSV: a unit's, or from a desk that of every unit, by time.

    Exits with 1 if a unit is missing.
    """
    from solegate.protocol.commands import Resend
    from solegate_tools.client.arguments import build
    from solegate_tools.client.journals import in_order_of_time
    from solegate_tools.client.site import connect, send

    who = given(guest=guest, customer=customer, wristband=wristband)
    if resend and (who or day or since or until):
        raise SolegateError("--resend takes only --from. It sends all that follows.")
    if resend:
        sending = send(config, unit, build(Resend, from_seq=from_seq), "named")
        print(f"Sending seq {sending.from_seq} to {sending.last_seq} again.")
        return
    with connect(config, unit) as site:
        time = site.unit().site_time() if day or since or until else None
        use_time_zone(time)
        period, key = _period(day, since, until, time), site.unit().key_of(**who) if who else None
        survey = site.survey()
        rows = chain[Sequence[object]]([COLUMNS], map(_row, in_order_of_time(survey, from_seq, key, **period)))
        if out:
            write_csv(out, rows)
            print(f"Wrote {out}.")
        else:
            print_csv(rows)
    fail_if_left_out(survey.left_out)


def _period(day: str | None, since: str | None, until: str | None, time: "SiteTime | None") -> dict[str, Any]:
    """The times that the options select. `--day` is the site's day, as in the report, and can run past midnight."""
    from solegate_tools.client.arguments import day_meant, end_of, start_of

    if day and (since or until):
        raise SolegateError("Give either --day, or --since and --until.")
    if day and time:
        first, last = map(time.local, time.bounds_s(day_meant(day, time)))
        return {"since": first, "until": last}
    if day:
        since = until = day_meant(day, None).isoformat()
    return {"since": start_of(since) if since else None, "until": end_of(until) if until else None}


def _row(message: dict[str, Any]) -> Sequence[object]:
    details = message.get("detail") or {name: message[name] for name in ("wristband", "card") if message.get(name)}
    detail = json.dumps(details) if details else None
    cells = map(({"type": "verdict"} | message | {"detail": detail}).get, COLUMNS)
    return [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
