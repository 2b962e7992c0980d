"""One SQLite connection, set up so that what is committed survives a power cut and what is deleted is gone."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from solegate.errors import ErrorCode, SolegateError
from solegate.store.schema import MIGRATIONS

BUSY_MS = 2000  # for `solegate prepare`, which writes beside the unit
_CACHE = "cache_size=-16000"  # KB. Keys are random, so each new guest touches the indexes somewhere else.
DAMAGED = "Stop the unit, move its state files aside and start it: the guests come back from the site or a backup."
_CURES = {
    sqlite3.SQLITE_FULL: "Free some space on the disk.",
    sqlite3.SQLITE_READONLY: "Check the folder's owner. If the SD card has turned read-only, replace it.",
    sqlite3.SQLITE_CANTOPEN: "Check the folder's owner. If the SD card has turned read-only, replace it.",
    sqlite3.SQLITE_IOERR: "Check that the disk is neither full nor failing.",
    sqlite3.SQLITE_BUSY: "Close the other program that has it open.",
}
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StoreFault(SolegateError):
    """The store could not be read or written. Whatever was being changed is unchanged."""

    code = ErrorCode.STORE_FAULT


class Database:
    def __init__(self, path: Path | None, checkpoints: bool = True) -> None:
        """Open and migrate the file. With no path, the database is in memory.

        Only one process may have `checkpoints`: two at one instant can corrupt the file in SQLite up to 3.51.2.
        """
        self.path, self._checkpoints = path, checkpoints
        self.unusable: StoreFault | None = None  # why this one stands in for the real one
        self.damage: StoreFault | None = None  # found since it was opened
        self._on_commit: list[Callable[[], object]] | None = None
        self._on_rollback: list[Callable[[], object]] = []
        self._wipe_due = True  # an earlier run may have died between an erasure and its wipe
        with self._explained():
            self._sqlite = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=BUSY_MS / 1000)
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "foreign_keys=ON", _CACHE):
            self.run(f"PRAGMA {pragma}")
        if not checkpoints:
            self.run("PRAGMA wal_autocheckpoint=0")
        self._migrate()

    def run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._sqlite.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._fault(error) from None

    def stream(self, sql: str, *values: object) -> Iterator[Any]:
        with self._explained():
            yield from self._sqlite.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        return next((row[0] for row in self.run(sql, *values)), None)

    def get(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta (name, value) VALUES (?, ?)", name, value)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with one sync. Inside another transaction, it is part of that one."""
        if self._on_commit is not None:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        consequences = self._on_commit = []
        try:
            yield
            self.run("COMMIT")
            self._on_rollback.clear()
        finally:
            self._on_commit = None
            while self._on_rollback:
                self._on_rollback.pop()()
            if self._sqlite.in_transaction:
                self.run("ROLLBACK")
        for consequence in consequences:
            consequence()

    @contextmanager
    def unsynced(self) -> Iterator[None]:
        """Write without waiting for the disk. A power cut may undo it, but never damages the file."""
        self.run("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            self.run("PRAGMA synchronous=FULL")

    def on_commit(self, consequence: Callable[[], object]) -> None:
        """Call `consequence` once the change is on disk. The door and the network change only then."""
        if self._on_commit is None:
            consequence()
        else:
            self._on_commit.append(consequence)

    def on_rollback(self, undo: Callable[[], object]) -> None:
        """Call `undo` if the transaction that is under way fails. The latest is called first."""
        assert self._on_commit is not None
        self._on_rollback.append(undo)

    def wipe_after_commit(self) -> None:
        self._wipe_due = True
        self.on_commit(self.wipe)

    def wipe(self) -> None:
        """Empty the write-ahead log, which still holds the pages as they were before a deletion."""
        if self._wipe_due and self._checkpoints:
            # If the disk is full or a reader is in the way, it stays due, and housekeeping comes back to it.
            self.run("PRAGMA busy_timeout = 0")
            with suppress(StoreFault):
                self._wipe_due = bool(self.value("PRAGMA wal_checkpoint(TRUNCATE)"))
            self.run(f"PRAGMA busy_timeout = {BUSY_MS}")

    def prove_writable(self) -> None:
        """Write something, or raise. Damage stays a fault until a restart, since a write may happen to miss it."""
        if self.damage:
            raise self.damage
        self.set("probe", os.urandom(8192))  # about what a verdict takes

    def close(self) -> None:
        self._sqlite.close()

    def damaged(self, sign: str) -> StoreFault:
        self.damage = StoreFault(f"{self.path} is damaged ({sign}). {DAMAGED}")
        return self.damage

    def _migrate(self) -> None:
        done = self.value("PRAGMA user_version")
        if done and self.get("oldest_reader") > len(MIGRATIONS):
            raise StoreFault(f"{self.path} was written by a newer Solegate. Update this unit.")
        if done and MIGRATIONS[-1].oldest_reader > done:  # the release that is running would have no way back
            raise StoreFault(f"{self.path} is too old to be updated in one step. Install the releases in between.")
        for number, migration in enumerate(MIGRATIONS[done:], done + 1):
            with self.transaction():
                for statement in (*migration.statements, f"PRAGMA user_version = {number}"):
                    self.run(statement)
                self.set("oldest_reader", migration.oldest_reader)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._fault(error) from None

    def _fault(self, error: sqlite3.DatabaseError) -> StoreFault:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code in _DAMAGE:
            return self.damaged(str(error))
        cure = _CURES.get(primary_code, "Try again. If it goes on, restart the unit and run `solegate doctor`.")
        return self.unusable or StoreFault(f"{self.path}: {error}. {cure}")
