"""The first reply to each command that changed something, so that a repeat of it changes nothing.

These replies speak of guests by key alone, so erasure has nothing to find in them.
"""

from solegate.store.database import Database

MOST_REPLIES = 100_000


class Replies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, command_id: str, reply: bytes) -> None:
        with self._database.transaction():
            row = self._database.value(
                "INSERT INTO replies (id, reply) VALUES (?, ?) RETURNING rowid", command_id, reply
            )
            self._database.run("DELETE FROM replies WHERE rowid <= ?", row - MOST_REPLIES)

    def get(self, command_id: str) -> bytes | None:
        reply: bytes | None = self._database.value("SELECT reply FROM replies WHERE id = ?", command_id)
        return reply
