"""What a bundle is called, and how much room it may take."""

import shutil
from pathlib import Path

from solegate.errors import SolegateError

SUFFIX = ".bundle"
MB = 1_000_000
MAX_BUNDLE_BYTES = 1000 * MB  # a bundle of everything is about a tenth of this
RESERVE_BYTES = 200 * MB  # the journal shares the card, and the door needs it more than it needs an update


def check_room(folder: Path, needed_bytes: int) -> None:
    short = needed_bytes + RESERVE_BYTES - shutil.disk_usage(folder).free
    if short > 0:
        raise SolegateError(f"The disk of {folder} is too full for this update. Free {short // MB + 1} MB on it.")
