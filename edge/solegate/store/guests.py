"""Records, tombstones and enrolments on disk."""

import json
from collections.abc import Iterator, Sequence

from solegate.cipher import Unreadable
from solegate.evidence import MODALITIES, Modality
from solegate.packing import pack, unpack
from solegate.roster.dossier import Dossier
from solegate.roster.record import Record
from solegate.store.database import Database
from solegate.store.vault import KeySlot, Vault


class Guests:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def records(self) -> Iterator[Record]:
        rows = self._database.stream("SELECT guest, secrets, record FROM guests LEFT JOIN secrets USING (guest)")
        for key, secrets, sealed in rows:
            try:
                yield Record.from_bytes(key, self._vault.unlock(secrets or b"", KeySlot.RECORD).open(sealed, "record"))
            except Unreadable:
                raise self._database.damaged("a guest cannot be read") from None

    def tombstones(self, bucket: str) -> list[str]:
        query = "SELECT group_concat(guest) FROM tombstones WHERE guest BETWEEN ? AND ?"
        keys = self._database.value(query, bucket, f"{bucket}g")
        return keys.split(",") if keys else []

    def add_tombstones(self, keys: Sequence[str]) -> None:
        """Add many at once, none of which is of a guest whom we hold."""
        self._database.run("INSERT OR IGNORE INTO tombstones SELECT value FROM json_each(?)", json.dumps(keys))

    def captures(self, key: str, modality: Modality) -> list[bytes]:
        sealed = self._database.value("SELECT captures FROM enrolments WHERE guest = ? AND modality = ?", key, modality)
        try:
            return unpack(self._vault.cipher(key, KeySlot.ENROLMENTS).open(sealed, modality)) if sealed else []
        except Unreadable:
            raise self._database.damaged("a guest cannot be read") from None

    def dossier(self, record: Record) -> Dossier:
        held = [modality for modality in MODALITIES if record[modality]]
        return Dossier(record, {modality: self.captures(record.key, modality) for modality in held})

    def save(self, old: Record | None, new: Dossier) -> None:
        """Replace `old`. `new` needs to hold the captures only of enrolments that differ from those in it."""
        record, key = new.record, new.record.key
        with self._database.transaction():
            if record.erased:
                self._erase(key, known=old is not None)
                return
            self._vault.admit(key)
            sealed = self._vault.cipher(key, KeySlot.RECORD).seal(record.to_bytes(), "record")
            self._database.run(
                "INSERT INTO guests (guest, record) VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
                key,
                sealed,
            )
            for modality in MODALITIES:
                if record[modality] != (old and old[modality]):
                    self._replace_enrolment(new, modality)

    def _replace_enrolment(self, dossier: Dossier, modality: Modality) -> None:
        record, key = dossier.record, dossier.record.key
        self._database.run("DELETE FROM enrolments WHERE guest = ? AND modality = ?", key, modality)
        if enrolment := record[modality]:
            sealed = self._vault.cipher(key, KeySlot.ENROLMENTS).seal(pack(dossier.captures[modality]), modality)
            self._database.run(
                "INSERT INTO enrolments (guest, modality, id, captures) VALUES (?, ?, ?, ?)",
                key,
                modality,
                enrolment["id"],
                sealed,
            )
        elif not any(record[other] for other in MODALITIES):
            self._vault.shred(key, KeySlot.ENROLMENTS)

    def _erase(self, key: str, known: bool) -> None:
        self._database.run("INSERT OR IGNORE INTO tombstones (guest) VALUES (?)", key)
        if known:
            self._database.run(
                "UPDATE journal SET body = json_replace(body, '$.card', NULL) WHERE guest = ? AND kind = 'verdict'", key
            )
            # The foreign keys delete the rest, and blank the guest in the journal.
            self._database.run("DELETE FROM guests WHERE guest = ?", key)
            self._vault.shred(key, *KeySlot)
