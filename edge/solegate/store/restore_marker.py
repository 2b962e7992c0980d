"""Noticing that a store was put back from a copy, whose guests may since have been erased and its `seq` used.

The database holds the change time of an empty file beside it, which is touched at each start and stop. No copy can
set a change time, so the two disagree if either file, or both, came from another moment.
"""

import os
from pathlib import Path

from solegate.files import sync_folder
from solegate.store.database import Database

FILE = "witness"


def was_put_back(database: Database, folder: Path) -> bool:
    known, path = database.get("witness"), folder / FILE
    return known is not None and not (path.exists() and path.stat().st_ctime_ns == known)


def renew_marker(database: Database, folder: Path) -> None:
    database.set("witness", None)  # so that a crash in between is not taken for a copy
    (folder / FILE).unlink(missing_ok=True)
    with (folder / FILE).open("x") as file:
        os.fchmod(file.fileno(), 0o600)
        os.fsync(file)
        sync_folder(folder)
        database.set("witness", os.fstat(file.fileno()).st_ctime_ns)


def remove_marker(folder: Path) -> None:
    (folder / FILE).unlink(missing_ok=True)
    sync_folder(folder)
