"""What has been used of the passes that count. It outlasts the log, for a card can be used for years.

Each run of each unit counts in rows of its own, and a row only ever grows. So copies merge in any order, and visits
that were spent apart add up.
"""

from collections.abc import Iterable
from typing import NamedTuple

from solegate.roster.passes import Pass
from solegate.roster.uses import UNUSED, Use
from solegate.store.database import Database

_COLUMNS = "guest, serial, run, first_s, last_s, visits"
_PUT = (
    f"INSERT INTO pass_uses ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
    " first_s = min(first_s, excluded.first_s), last_s = max(last_s, excluded.last_s), visits = "
)


class UseRow(NamedTuple):
    guest: str
    serial: str
    run: str
    first_s: float
    last_s: float
    visits: int


class PassUses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, guest: str, allowed: Pass) -> Use:
        if allowed.serial is None:
            return UNUSED
        query = "SELECT min(first_s), max(last_s), sum(visits) FROM pass_uses WHERE guest = ? AND serial = ?"
        (totals,) = self._database.run(query, guest, allowed.serial)
        return UNUSED if totals[0] is None else Use(*totals)

    def rows(self, key_begins: str) -> list[UseRow]:
        """The rows of a bucket, or of one guest, in order."""
        query = f"SELECT {_COLUMNS} FROM pass_uses WHERE guest BETWEEN ? AND ? ORDER BY guest, serial, run"
        return [UseRow(*row) for row in self._database.run(query, key_begins, f"{key_begins}g")]

    def add(self, row: UseRow) -> None:
        self._database.run(_PUT + "visits + excluded.visits", *row)

    def merge(self, rows: Iterable[UseRow]) -> None:
        for row in rows:
            self._database.run(_PUT + "max(visits, excluded.visits)", *row)

    def drop(self, guest: str, serial: str) -> None:
        self._database.run("DELETE FROM pass_uses WHERE guest = ? AND serial = ?", guest, serial)

    def guests_with_repeats(self, bucket: str, from_s: float, until_s: float) -> list[str]:
        """Those who have a pass that was used more than once, and last in that time."""
        query = (
            "SELECT DISTINCT guest FROM pass_uses WHERE guest BETWEEN ? AND ? GROUP BY guest, serial"
            " HAVING sum(visits) > 1 AND max(last_s) >= ? AND max(last_s) < ?"
        )
        return [key for (key,) in self._database.run(query, bucket, f"{bucket}g", from_s, until_s)]
