"""Strides seen at this door of guests who agreed to training. They stay here until they are collected."""

from solegate.store.database import Database
from solegate.store.vault import KeySlot, Vault

MOST_PER_GUEST = 40


class Observations:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def add(self, key: str, time_s: float, stride: bytes) -> None:
        if self._database.value("SELECT count(*) FROM observations WHERE guest = ?", key) < MOST_PER_GUEST:
            sealed = self._vault.cipher(key, KeySlot.OBSERVATIONS).seal(stride, "observation")
            self._database.run("INSERT INTO observations (guest, time_s, stride) VALUES (?, ?, ?)", key, time_s, sealed)

    def of(self, key: str) -> list[bytes]:
        cipher = self._vault.cipher(key, KeySlot.OBSERVATIONS)
        rows = self._database.run("SELECT stride FROM observations WHERE guest = ? ORDER BY rowid", key)
        return [cipher.open(sealed, "observation") for (sealed,) in rows]

    def guests(self) -> set[str]:
        return {key for (key,) in self._database.run("SELECT DISTINCT guest FROM observations")}

    def drop(self, key: str) -> None:
        with self._database.transaction():
            if self._database.run("DELETE FROM observations WHERE guest = ? RETURNING 1", key):
                self._vault.shred(key, KeySlot.OBSERVATIONS)
