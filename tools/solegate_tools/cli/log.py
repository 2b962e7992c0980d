import json
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, fail_if_left_out, new_app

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
    """Export the journal as CSV: a unit's, or from a desk that of every unit. Exits with 1 if one is missing."""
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
        survey = site.survey()
        rows = chain[Sequence[object]]([COLUMNS], survey.stream(lambda client: _rows(client, from_seq)))
        if out:
            write_csv(out, rows)
            print(f"Wrote {out}.")
        else:
            csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    fail_if_left_out(survey.left_out)


def _rows(client: "UnitClient", from_seq: int) -> Iterator[list[object]]:
    from solegate_tools.display.spreadsheet import as_text

    for message in client.journal(from_seq):
        detail = json.dumps(message["detail"]) if message.get("detail") else None
        cells = map(({"unit": client.unit, "type": "verdict"} | message | {"detail": detail}).get, COLUMNS)
        yield [as_text(cell) if isinstance(cell, str) else cell for cell in cells]
