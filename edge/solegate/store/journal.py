"""Verdicts and events, numbered without gaps. It is also the outbox: a mark says how far the broker has them."""

import json
import math
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from solegate.store.database import Database

MOST_ROWS = 1_000_000  # about 350 MB, and three weeks of the busiest door with no broker
PURGE_ROWS = 500  # at a time, so that the door never waits long


@dataclass(frozen=True)
class Entry:
    seq: int
    kind: str  # "verdict" or "event"
    time_s: float
    guest: str | None  # a key: the journal holds no names
    body: dict[str, Any]


@dataclass(frozen=True)
class Selection:
    guest: str | None = None
    from_s: float = -math.inf
    until_s: float = math.inf
    last_seq: int = 2**63 - 1


EVERYTHING = Selection()


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def id(self) -> str:
        return str(self._database.get("journal"))

    @property
    def first_seq(self) -> int:
        return int(self._database.get("purged") or 0) + 1

    @property
    def last_seq(self) -> int:
        return int(self._database.value("SELECT max(seq) FROM journal") or self.first_seq - 1)

    @property
    def delivered(self) -> int:
        return max(self._database.get("delivered") or 0, self.first_seq - 1)

    def mark_delivered(self, seq: int) -> None:
        self._database.set("delivered", seq)

    def renew_id(self) -> None:
        self._database.set("journal", str(uuid.uuid4()))

    def append(self, kind: str, time_s: float, guest: str | None, body: Mapping[str, Any]) -> int:
        """Add a row and return its `seq`. A guest who has been erased meanwhile is left out of it."""
        seq = self.last_seq + 1
        self._database.run(
            "INSERT INTO journal (seq, kind, time_s, guest, body)"
            " VALUES (?, ?, ?, (SELECT guest FROM guests WHERE guest = ?), ?)",
            *(seq, kind, time_s, guest, json.dumps({"id": str(uuid.uuid4()), **body}, separators=(",", ":"))),
        )
        return seq

    def read(self, from_seq: int, most: int, only: Selection = EVERYTHING) -> list[Entry]:
        condition = "seq BETWEEN ? AND ? AND time_s >= ? AND time_s < ?"
        values: list[object] = [from_seq, only.last_seq, only.from_s, only.until_s]
        if only.guest:
            condition, values = f"{condition} AND guest = ?", [*values, only.guest]
        query = f"SELECT seq, kind, time_s, guest, body FROM journal WHERE {condition} ORDER BY seq LIMIT ?"
        rows = self._database.run(query, *values, most)
        try:
            return [Entry(seq, kind, time_s, key, json.loads(body)) for seq, kind, time_s, key, body in rows]
        except ValueError:
            raise self._database.damaged("a row of the journal cannot be read") from None

    def purge(self, before_s: float, up_to_seq: int) -> bool:
        """Delete rows that are old and delivered, and the oldest beyond the limit. Return whether more may be due."""
        first = self.first_seq
        rows = self._database.run("SELECT seq, time_s FROM journal ORDER BY seq LIMIT ?", PURGE_ROWS)
        floor = self.last_seq - MOST_ROWS
        kept = (seq for seq, time_s in rows if seq > floor and (time_s >= before_s or seq > up_to_seq))
        last = next(kept, first + len(rows)) - 1
        if last >= first:
            with self._database.transaction():
                self._database.run("DELETE FROM journal WHERE seq <= ?", last)
                self._database.set("purged", last)
        return last - first + 1 == PURGE_ROWS
