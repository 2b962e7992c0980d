"""Strides that this door has learnt from guests' visits. They never leave it, and go when the enrolment does."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from solegate.cipher import Unreadable
from solegate.roster.guest import Guest
from solegate.roster.roster import Roster
from solegate.store.database import Database
from solegate.store.vault import Vault


class StoredStride(NamedTuple):
    row: int
    visit: int
    capture: bytes


@dataclass(frozen=True)
class Learning:
    """What has been learnt of one guest."""

    revision: int  # rises with each change to any guest's strides, and is never used again
    strides: list[StoredStride]  # oldest first


class LearntStrides:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def of(self, guest: Guest) -> Learning | None:
        """The strides that were learnt under the guest's present enrolment and consent."""
        if (revision := self.revision(guest)) is None:
            return None
        cipher, strides = self._vault.learning_cipher(guest.key), []
        query = "SELECT rowid, visit, stride FROM learnt_strides WHERE guest = ? ORDER BY rowid"
        for row, visit, sealed in self._database.run(query, guest.key):
            with suppress(Unreadable):  # a damaged one is done without
                strides.append(StoredStride(row, visit, cipher.open(sealed, "learnt")))
        return Learning(revision, strides)

    def revision(self, guest: Guest) -> int | None:
        query = "SELECT revision FROM learning WHERE guest = ? AND basis = ?"
        revision: int | None = self._database.value(query, guest.key, guest.learning_basis)
        return revision

    def changed_since(self, revision: int) -> dict[str, int]:
        """The guests who have a later revision, each with theirs."""
        return dict(self._database.run("SELECT guest, revision FROM learning WHERE revision > ?", revision))

    def revise(self, guest: Guest, kept_rows: Iterable[int], new: Iterable[tuple[int, bytes]]) -> None:
        """Keep only some of a guest's strides, and add new ones, each with its visit. Their grown templates go."""
        key, run = guest.key, self._database.run
        with self._database.transaction():
            self._vault.begin_learning(key)
            run("DELETE FROM learning WHERE guest = ?", key)
            run("INSERT INTO learning (guest, basis) VALUES (?, ?)", key, guest.learning_basis)
            unwanted = "DELETE FROM learnt_strides WHERE guest = ? AND rowid NOT IN (SELECT value FROM json_each(?))"
            run(unwanted, key, json.dumps(list(kept_rows)))
            cipher = self._vault.learning_cipher(key)
            for visit, capture in new:
                sealed = cipher.seal(capture, "learnt")
                run("INSERT INTO learnt_strides (guest, visit, stride) VALUES (?, ?, ?)", key, visit, sealed)

    def drop(self, key: str) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM learning WHERE guest = ?", key)
            self._database.run("DELETE FROM learnt_strides WHERE guest = ?", key)
            self._vault.shred_learning(key)

    def drop_unfounded(self, roster: Roster) -> None:
        """Drop what has lost its enrolment or consent while the store was run by a release that does not learn."""
        bases = dict(self._database.run("SELECT guest, basis FROM learning"))
        founded = {
            key for key, basis in bases.items() if (guest := roster.guest(key)) and guest.learning_basis == basis
        }
        if unfounded := (self._vault.learners() | bases.keys()) - founded:
            with self._database.transaction():
                for key in unfounded:
                    self.drop(key)
