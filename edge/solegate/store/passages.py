"""The site's log of passages, as far as this unit has it. Each run of each unit writes a stream that has no gaps."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from solegate.access.passages import Correction, Denial, Entry, Hold, ManualOpening, Occurrence, Overstay, Passage
from solegate.store.database import Database
from solegate.store.journal import MOST_ROWS, PURGE_ROWS

PAGE_ROWS = 200
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Passage, Denial, ManualOpening, Overstay, Correction, Hold)}
_COLUMNS = "time_s, stream, seq, body, guest, pass_id"

Place = tuple[float, str, int]


class Row(NamedTuple):
    """An entry as it is stored and sent. A body that this release cannot read is carried unread."""

    time_s: float
    stream: str
    seq: int
    body: str
    guest: str | None
    pass_id: str | None

    def entry(self) -> Entry:
        return Entry(self.time_s, self.stream, self.seq, _read_body(self.body), self.guest, self.pass_id)


class Head(NamedTuple):
    """How far a stream is held."""

    seq: int = 0
    time_s: float = 0  # of its latest entry


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def heads(self) -> dict[str, Head]:
        rows = self._database.run("SELECT stream, seq, time_s FROM passage_streams")
        return {stream: Head(seq, time_s) for stream, seq, time_s in rows}

    def head(self, stream: str) -> Head:
        rows = self._database.run("SELECT seq, time_s FROM passage_streams WHERE stream = ?", stream)
        return Head(*rows[0]) if rows else Head()

    def add(self, stream: str, rows: Sequence[Row], head: Head) -> None:
        """Extend a stream."""
        with self._database.transaction():
            for row in rows:
                self._database.run(f"INSERT OR IGNORE INTO passages ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", *row)
            self._database.run("INSERT OR REPLACE INTO passage_streams VALUES (?, ?, ?)", stream, *head)

    def of_stream(self, stream: str, after_seq: int) -> list[Row]:
        """The next page of one stream."""
        query = f"SELECT {_COLUMNS} FROM passages WHERE stream = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [Row(*row) for row in self._database.run(query, stream, after_seq, PAGE_ROWS)]

    def entry(self, stream: str, seq: int) -> Entry | None:
        rows = self._database.run(f"SELECT {_COLUMNS} FROM passages WHERE stream = ? AND seq = ?", stream, seq)
        return Row(*rows[0]).entry() if rows else None

    def of_guest(self, key: str) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM passages WHERE guest = ? ORDER BY time_s, stream, seq"
        return [Row(*row).entry() for row in self._database.run(query, key)]

    def pages(self, from_s: float, until_s: float) -> Iterator[list[Entry]]:
        """The entries of that time in order. Each page is read only when it is asked for."""
        after: Place = (from_s, "", 0)
        query = (
            f"SELECT {_COLUMNS} FROM passages WHERE (time_s, stream, seq) > (?, ?, ?) AND time_s < ?"
            " ORDER BY time_s, stream, seq LIMIT ?"
        )
        while page := [Row(*row).entry() for row in self._database.run(query, *after, until_s, PAGE_ROWS)]:
            yield page
            after = page[-1].place

    @property
    def purged_s(self) -> float:
        """Entries before this time may have been deleted."""
        return float(self._database.get("passages_purged") or -math.inf)

    def purge(self, before_s: float, after_s: float) -> bool:
        """Delete some of the entries from before one time or after the other. Say if more may be due."""
        run = self._database.run
        delete = "DELETE FROM passages WHERE rowid IN (SELECT rowid FROM passages WHERE {} LIMIT ?) RETURNING time_s"
        with self._database.transaction():
            old = run(delete.format("time_s < ? ORDER BY time_s"), before_s, PURGE_ROWS)
            old = old or run(delete.format("rowid <= (SELECT max(rowid) FROM passages) - ?"), MOST_ROWS, PURGE_ROWS)
            if old:
                self._database.set("passages_purged", max(self.purged_s, *(time_s for (time_s,) in old)))
            ahead = run(delete.format("time_s > ?"), after_s, PURGE_ROWS)
            if not (old or ahead):
                run("DELETE FROM passage_streams WHERE time_s < ?", before_s)
        return bool(old or ahead)


def write_body(what: Occurrence) -> str:
    said = {name: value for name, value in what._asdict().items() if value != what._field_defaults.get(name, ...)}
    return json.dumps([type(what).__name__, said], separators=(",", ":"))


@lru_cache(maxsize=4096)  # a site has few different ones
def _read_body(body: str) -> Occurrence | None:
    try:
        name, said = json.loads(body)
        kind = _KINDS[name]
        what: Occurrence = kind(**{field: said[field] for field in said.keys() & kind._fields})
    except (KeyError, TypeError, ValueError):
        return None
    return what
