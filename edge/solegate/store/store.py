"""A unit's state folder."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from solegate.cipher import KEY_BYTES, Cipher
from solegate.errors import SolegateError
from solegate.store.database import Database, StoreFault
from solegate.store.guests import Guests
from solegate.store.high_water import HighWater
from solegate.store.journal import Journal
from solegate.store.learnt import LearntStrides
from solegate.store.observations import Observations
from solegate.store.pass_uses import PassUses
from solegate.store.passages import Passages
from solegate.store.replies import Replies
from solegate.store.restore_marker import remove_marker, renew_marker, was_put_back
from solegate.store.templates import Templates
from solegate.store.vault import Vault, unit_cipher

FILE = "solegate.db"


class StoreBusy(SolegateError):
    """Another process owns the store."""


class Store:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        vault = Vault(database, cipher)
        self.database = database
        self.transaction = database.transaction
        self.on_commit, self.on_rollback = database.on_commit, database.on_rollback
        self.guests = Guests(database, vault)
        self.templates = Templates(database, vault)
        self.observations = Observations(database, vault)
        self.learnt = LearntStrides(database, vault)
        self.replies = Replies(database, cipher)
        self.journal = Journal(database)
        self.passages, self.pass_uses = Passages(database), PassUses(database)
        self._folder = database.path and database.path.parent
        self.high_water = HighWater(database, self._folder)
        self._is_out_of_date = False

    @classmethod
    def open(cls, folder: Path, key_file: Path, checkpoints: bool = True) -> "Store":
        path = folder / FILE
        try:
            if not path.exists():
                path.touch(mode=0o600, exist_ok=False)
                if os.geteuid() == 0:  # a technician's sudo must not make a file that the service cannot open
                    os.chown(path, folder.stat().st_uid, folder.stat().st_gid, follow_symlinks=False)
            with ExitStack() as on_failure:
                database = on_failure.enter_context(closing(Database(path, checkpoints)))
                store = cls(database, unit_cipher(database, key_file))
                if database.get("journal") is None:
                    store.journal.renew_id()
                on_failure.pop_all()
        except OSError as error:
            raise StoreFault(f"{error.filename}: {error.strerror}. Check the disk and the folder's owner.") from None
        return store

    @classmethod
    def stand_in(cls, fault: StoreFault) -> "Store":
        """An empty, unwritable store, with which a unit whose own is unusable can stay up to say so."""
        database = Database(None)
        database.run("PRAGMA query_only = ON")
        database.unusable = fault
        return cls(database, Cipher(os.urandom(KEY_BYTES)))

    @classmethod
    @contextmanager
    def open_as_owner(cls, folder: Path, key_file: Path) -> Iterator["Store"]:
        with closing(cls.open(folder, key_file)) as store:
            if was_put_back(store.database, folder) or store.high_water.is_ahead(store.journal.last_seq):
                with store.transaction():
                    store.journal.renew_id()
                    store.database.set("restored", True)
                    store.database.set("witness", None)
            # On a full disk the unit should still start, and stop.
            with suppress(StoreFault, OSError):
                store.high_water.start(store.journal.last_seq)
                renew_marker(store.database, folder)
            yield store
            with suppress(StoreFault, OSError):
                if not store._is_out_of_date:
                    renew_marker(store.database, folder)

    def mark_out_of_date(self) -> None:
        """Have the next start take this store for an old copy. That needs no room on the disk."""
        self._is_out_of_date = True
        if self._folder:
            with suppress(OSError):
                remove_marker(self._folder)

    def mark_up_to_date(self) -> None:
        if self._is_out_of_date and self._folder:
            renew_marker(self.database, self._folder)
            self._is_out_of_date = False

    def close(self) -> None:
        self.database.close()


@contextmanager
def owning(folder: Path, wait_s: float) -> Iterator[None]:
    """Lock the folder, so that one process at a time changes guests or the journal. The lock dies with it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + wait_s
    try:
        while not _locked(descriptor):
            if time.monotonic() > deadline:
                raise StoreBusy(f"{folder} is in use by another solegate. Stop that one first.")
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


def find_damage(folder: Path) -> str | None:
    """Check the whole file. It takes a while, so it has a connection of its own and can run beside the unit."""
    try:
        with closing(sqlite3.connect(f"{(folder / FILE).absolute().as_uri()}?mode=ro", uri=True)) as reader:
            (finding,) = reader.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        raise SolegateError(f"{folder / FILE} could not be checked: {error}. Try again.") from None
    except sqlite3.DatabaseError as error:
        finding = str(error)
    return None if finding == "ok" else str(finding.splitlines()[-1])


def _locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
