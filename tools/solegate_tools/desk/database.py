"""The desk's own small store: its staff, and what they did at it. It holds no guest's name."""

import sqlite3
from contextlib import closing
from pathlib import Path

from solegate.errors import SolegateError

_TABLES = """
CREATE TABLE IF NOT EXISTS accounts (folded TEXT PRIMARY KEY, name TEXT, role TEXT, hash TEXT);
CREATE TABLE IF NOT EXISTS trail (time_s REAL NOT NULL, operator TEXT NOT NULL, action TEXT NOT NULL, guest_key TEXT);
PRAGMA secure_delete = ON;
"""


class DeskDatabase:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = folder / "desk.db"
        self._path.touch(mode=0o600)
        self.run("SELECT 1")

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """Do one statement as a transaction. Any thread may call this, and another process."""
        try:
            with closing(sqlite3.connect(self._path)) as connection, connection:
                connection.row_factory = sqlite3.Row
                connection.executescript(_TABLES)
                return connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise SolegateError(f"{self._path} cannot be used: {error}. Check its disk.") from None
