import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app, warn_left_out

if TYPE_CHECKING:
    from solegate_tools.client.unit import UnitClient

app = new_app()
COLUMNS = (
    *("time", "unit", "seq", "type", "decision", "reason", "guest", "guest_key"),
    *("score", "rarity", "latency_ms", "method", "model", "detail", "journal", "id", "customer"),
)


@app.command()
def log(
    out: Annotated[Path | None, typer.Option(help="A CSV file. By default the rows go to the screen.")] = None,
    from_seq: Annotated[int, typer.Option("--from", metavar="SEQ", help="Begin here.")] = 1,
    resend: Annotated[bool, typer.Option("--resend", help="Have the unit publish it again instead.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Export the journal as CSV: a unit's, or from a desk that of every online unit."""
    import csv

    from solegate.protocol.commands import Resend
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import connect, send
    from solegate_tools.display.spreadsheet import write_csv

    if resend:
        sending = send(config, unit, build(Resend, from_seq=from_seq), "named")
        print(f"Sending seq {sending.from_seq} to {sending.last_seq} again.")
        return
    with connect(config, unit) as site:
        units, left_out = site.every_unit()
        rows = _rows(units, from_seq)
        if out:
            write_csv(out, rows)
            print(f"Wrote {out}.")
        else:
            csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    warn_left_out(left_out)


def _rows(units: "list[UnitClient]", from_seq: int) -> Iterator[list[object]]:
    from solegate_tools.display.spreadsheet import as_text

    yield list(COLUMNS)
    for client in units:
        for message in client.journal(from_seq):
            detail = json.dumps(message["detail"]) if message.get("detail") else None
            cells = map(({"unit": client.unit, "type": "verdict"} | message | {"detail": detail}).get, COLUMNS)
            yield [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
