"""Searching the journal from its end, a stretch at a time."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

from solegate.store.database import Database
from solegate.store.schema import IS_OF_STAFF, IS_OF_UPDATE, OPERATOR

STRETCH_ROWS = 4000  # about a millisecond

Topic = Literal["all", "verdicts", "staff", "updates"]
_CONDITIONS: dict[Topic, str] = {
    "all": "1",
    "verdicts": "kind = 'verdict'",
    "staff": IS_OF_STAFF,
    "updates": IS_OF_UPDATE,
}
_INDEXES: dict[Topic, str] = {"staff": "journal_of_staff", "updates": "journal_of_updates"}


@dataclass(frozen=True)
class Wanted:
    topic: Topic = "all"
    guest: str | None = None
    operator: str | None = None
    until_s: float = math.inf


def latest_seqs(database: Database, wanted: Wanted, within: range, most: int) -> Generator[None, None, list[int]]:
    """Yield after each stretch, and return the `seq` of the last rows that fit, the newest first."""
    condition, values = f"time_s < ? AND {_CONDITIONS[wanted.topic]}", list[object]([wanted.until_s])
    index = _INDEXES.get(wanted.topic)
    if wanted.operator:
        condition, values = f"{condition} AND {IS_OF_STAFF} AND {OPERATOR} = ?", [*values, wanted.operator]
        index = "journal_by_operator"
    if wanted.guest:
        condition, values, index = f"{condition} AND guest = ?", [*values, wanted.guest], "journal_by_guest"
    rows = f"journal INDEXED BY {index}" if index else "journal"
    query = f"SELECT seq FROM {rows} WHERE seq BETWEEN ? AND ? AND {condition} ORDER BY seq DESC LIMIT ?"
    stretch = max(len(within), 1) if wanted.guest else STRETCH_ROWS  # a guest has few rows
    found: list[int] = []
    for last in within[::-stretch]:
        found += [seq for (seq,) in database.run(query, last - stretch + 1, last, *values, most - len(found))]
        if len(found) == most:
            break
        yield
    return found
