"""Searching the journal from its end, a stretch at a time."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

from solegate.store.database import Database

STRETCH_ROWS = 4000  # about a millisecond

Topic = Literal["all", "verdicts", "staff", "updates"]
# The journal writes its JSON with no spaces, and a quote within a text is escaped. So a plain search is exact.
_CONDITIONS: dict[Topic, str] = {
    "all": "1",
    "verdicts": "kind = 'verdict'",
    "staff": """kind = 'event' AND instr(body, '"operator":"')""",
    "updates": """kind = 'event' AND (instr(body, '"type":"update"') OR instr(body, '"type":"model"'))""",
}


@dataclass(frozen=True)
class Wanted:
    topic: Topic = "all"
    guest: str | None = None
    operator: str | None = None
    until_s: float = math.inf


def latest_seqs(database: Database, wanted: Wanted, within: range, most: int) -> Generator[None, None, list[int]]:
    """Yield after each stretch, and return the `seq` of the last rows that fit, the newest first."""
    condition, values = f"time_s < ? AND {_CONDITIONS[wanted.topic]}", list[object]([wanted.until_s])
    if wanted.guest:
        condition, values = f"{condition} AND guest = ?", [*values, wanted.guest]
    if wanted.operator:
        condition, values = f"{condition} AND json_extract(body, '$.detail.operator') = ?", [*values, wanted.operator]
    query = f"SELECT seq FROM journal WHERE seq BETWEEN ? AND ? AND {condition} ORDER BY seq DESC LIMIT ?"
    stretch = max(len(within), 1) if wanted.guest else STRETCH_ROWS  # a guest's rows have an index
    found: list[int] = []
    for last in within[::-stretch]:
        found += [seq for (seq,) in database.run(query, last - stretch + 1, last, *values, most - len(found))]
        if len(found) == most:
            break
        yield
    return found
