"""The keys to what is stored about each guest.

SQLite can leave a stale copy of a row behind when it rebalances a page, even with `secure_delete`. So each kind of a
guest's data is sealed with the unit's key and a secret of its own, and is destroyed by replacing that secret. Rows
of secrets are only appended or overwritten at the same size, so they never move and no copy of one is left.

That is why the secret of learnt strides has a table of its own: a stored guest's row cannot grow. They need the
enrolment's secret as well, so a release that knows only that one destroys them too.
"""

import os
from enum import IntEnum
from pathlib import Path

from solegate.cipher import KEY_BYTES, Cipher
from solegate.files import write_atomically
from solegate.store.database import DAMAGED, Database, StoreFault

SECRET_BYTES = 16
_SHREDDED = bytes(SECRET_BYTES)


class KeySlot(IntEnum):
    RECORD = 0
    ENROLMENTS = 1
    OBSERVATIONS = 2


class Vault:
    def __init__(self, database: Database, unit: Cipher) -> None:
        self._database, self._unit = database, unit

    def admit(self, guest: str) -> None:
        self._database.run(
            "INSERT OR IGNORE INTO secrets (guest, secrets) VALUES (?, ?)",
            guest,
            os.urandom(len(KeySlot) * SECRET_BYTES),
        )

    def cipher(self, guest: str, slot: KeySlot) -> Cipher:
        return self.unlock(self._secrets(guest), slot)

    def unlock(self, secrets: bytes, slot: KeySlot) -> Cipher:
        return self._unit.derive(secrets[slot * SECRET_BYTES :][:SECRET_BYTES])

    def shred(self, guest: str, *slots: KeySlot) -> None:
        secrets = bytearray(self._secrets(guest))
        for slot in slots:
            secrets[slot * SECRET_BYTES : (slot + 1) * SECRET_BYTES] = os.urandom(SECRET_BYTES)
        self._database.run("UPDATE secrets SET secrets = ? WHERE guest = ?", secrets, guest)
        self._database.wipe_after_commit()

    def begin_learning(self, guest: str) -> None:
        """Give the guest a secret for learnt strides, unless they have one."""
        self._database.run(
            "INSERT INTO learning_secrets (guest, secret) VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET secret = excluded.secret WHERE secret = ?",
            *(guest, os.urandom(SECRET_BYTES), _SHREDDED),
        )

    def learning_cipher(self, guest: str) -> Cipher:
        secret = self._database.value("SELECT secret FROM learning_secrets WHERE guest = ?", guest)
        return self.cipher(guest, KeySlot.ENROLMENTS).derive(secret or _SHREDDED)

    def shred_learning(self, guest: str) -> None:
        shred = "UPDATE learning_secrets SET secret = ? WHERE guest = ? AND secret != ? RETURNING 1"
        if self._database.run(shred, _SHREDDED, guest, _SHREDDED):
            self._database.wipe_after_commit()

    def learners(self) -> set[str]:
        """The guests who have a secret for learnt strides."""
        return {key for (key,) in self._database.run("SELECT guest FROM learning_secrets WHERE secret != ?", _SHREDDED)}

    def _secrets(self, guest: str) -> bytes:
        secrets: bytes | None = self._database.value("SELECT secrets FROM secrets WHERE guest = ?", guest)
        return secrets or b""


def unit_cipher(database: Database, key_file: Path) -> Cipher:
    """Read the store's key. One is made only for an empty store, or it would hide that the guests are lost."""
    empty = not database.value("SELECT 1 FROM guests LIMIT 1")
    if empty and not os.path.lexists(key_file):  # a link to nowhere is a sealed key that has not been opened
        write_atomically(key_file, os.urandom(KEY_BYTES), mode=0o600)
    key = key_file.read_bytes() if key_file.exists() else b""
    cipher = Cipher(key) if len(key) == KEY_BYTES else None
    if cipher and database.get("key") == cipher.fingerprint:
        return cipher
    if cipher and empty:
        database.set("key", cipher.fingerprint)
        return cipher
    problem = f"is not the key of {database.path}" if key_file.exists() else "is missing"
    raise StoreFault(f"{key_file} {problem}. Put the right key back, if you have it. Otherwise: {DAMAGED}")
