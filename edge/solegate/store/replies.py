"""The first reply to each command that changed something, so that a repeat of it changes nothing.

These replies speak of guests by key alone, and the command is kept only as a keyed hash.
"""

from typing import NamedTuple

from solegate.cipher import Cipher
from solegate.store.database import Database

MOST_REPLIES = 100_000


class FirstReply(NamedTuple):
    reply: bytes
    is_of_same_command: bool


class Replies:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def put(self, command_id: str, command: bytes, reply: bytes) -> None:
        with self._database.transaction():
            insert = "INSERT OR REPLACE INTO replies (id, command, reply) VALUES (?, ?, ?) RETURNING rowid"
            row = self._database.value(insert, command_id, self._hash(command), reply)
            self._database.run("DELETE FROM replies WHERE rowid <= ?", row - MOST_REPLIES)

    def get(self, command_id: str, command: bytes) -> FirstReply | None:
        """Find the first reply under an id. Release 0.1 kept no hash, so nothing is a repeat of what it answered."""
        rows = self._database.run("SELECT reply, command FROM replies WHERE id = ?", command_id)
        return next((FirstReply(reply, first == self._hash(command)) for reply, first in rows), None)

    def _hash(self, command: bytes) -> str:
        return self._cipher.derive(command).fingerprint
