"""Bundles that arrive by themselves: on a USB stick, or in the drop folder."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from solegate.update.limits import SUFFIX

STILL_S = 3  # cp and scp write in place, so a file may still be growing when it is first seen


def bundles_in(folder: Path) -> list[Path]:
    """The bundles in a folder, by name. Names with a leading dot are skipped: they are drafts, or macOS's notes."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == SUFFIX)


def take_dropped(folder: Path, install: Callable[[Path], object], still_s: float = STILL_S) -> None:
    """Try one bundle, then delete it. systemd starts the updater again, from the new release, while any is left."""
    for path in bundles_in(folder)[:1]:
        with suppress(FileNotFoundError):
            _wait_until_still(path, still_s)
            try:
                install(path)
            finally:
                _delete(path)


def _wait_until_still(path: Path, still_s: float) -> None:
    size = None
    while size != (size := path.lstat().st_size):
        time.sleep(still_s)


def _delete(path: Path) -> None:
    if S_ISDIR(path.lstat().st_mode):
        shutil.rmtree(path)
    else:
        path.unlink()
