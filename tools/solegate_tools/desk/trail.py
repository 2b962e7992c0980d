"""What staff did that no unit's journal has: sign-ins, changes to accounts, exports, and updates that were sent."""

import time
from dataclasses import dataclass

from solegate_tools.desk.database import DeskDatabase

MOST_ROWS = 20_000


@dataclass(frozen=True)
class Deed:
    time_s: float
    operator: str
    action: str  # never with a guest's name
    guest_key: str | None


class Trail:
    def __init__(self, database: DeskDatabase) -> None:
        self._database = database

    def note(self, operator: str, action: str, guest_key: str | None = None) -> None:
        self._database.run("INSERT INTO trail VALUES (?, ?, ?, ?)", time.time(), operator, action, guest_key)
        self._database.run("DELETE FROM trail WHERE rowid <= (SELECT max(rowid) FROM trail) - ?", MOST_ROWS)

    def latest(self, most: int, until_s: float, operator: str | None) -> list[Deed]:
        query = "SELECT * FROM trail WHERE time_s < ? AND operator = coalesce(?, operator) ORDER BY rowid DESC LIMIT ?"
        return [Deed(*row) for row in self._database.run(query, until_s, operator, most)]

    def forget(self, guest_key: str) -> None:
        self._database.run("UPDATE trail SET guest_key = NULL WHERE guest_key = ?", guest_key)
