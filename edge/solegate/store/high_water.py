"""Noticing that the database alone was put back from a copy taken earlier in the same run.

A file beside it holds how far the journal and the roster have got. It is written after the database, so it is never
ahead of it, unless the database has gone back.
"""

import os
import struct
import uuid
from contextlib import suppress
from pathlib import Path

from solegate.store.database import Database

FILE = "high-water"
_MARK = struct.Struct("<16sQQ")  # the store's id, the journal's last seq, and transactions that changed the roster


class HighWater:
    def __init__(self, database: Database, folder: Path | None) -> None:
        self._database, self._path = database, folder and folder / FILE
        self._id: bytes = database.get("id") or b""
        self._seq, self._changes = 0, int(database.get("roster_changes") or 0)

    def is_ahead(self, last_seq: int) -> bool:
        with suppress(OSError, struct.error):
            assert self._path
            of_store, seq, changes = _MARK.unpack(self._path.read_bytes())
            return bool(of_store == self._id and (seq > last_seq or changes > self._changes))
        return False

    def start(self, last_seq: int) -> None:
        if not self._id:
            self._database.set("id", new_id := uuid.uuid4().bytes)
            self._id = new_id
        self._seq = last_seq
        self._write(durably=True)
        if self._path and os.geteuid() == 0:  # a technician's sudo must not make a file that the service cannot write
            owner = self._path.parent.stat()
            os.chown(self._path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def note_seq(self, seq: int) -> None:
        self._seq = seq
        self._write(durably=False)  # a second sync for each verdict would cost more than it could save

    def count_roster_change(self) -> None:
        """Call this inside the transaction."""

        def follow() -> None:
            self._changes += 1
            self._write(durably=True)

        self._database.set("roster_changes", self._changes + 1)
        self._database.on_commit(follow)

    def _write(self, durably: bool) -> None:
        if self._path and self._id:
            with suppress(OSError):  # a mark that lags is no false alarm
                descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
                try:
                    os.write(descriptor, _MARK.pack(self._id, self._seq, self._changes))
                    if durably:
                        os.fdatasync(descriptor)
                finally:
                    os.close(descriptor)
