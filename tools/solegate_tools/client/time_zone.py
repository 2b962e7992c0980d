"""This computer's time zone, by a name that a unit can look up."""

import os
from pathlib import Path
from zoneinfo import ZoneInfo


def local_time_zone() -> str | None:
    """Such as Europe/Berlin, or None if it has no name. Today's offset would be wrong for half of the year."""
    setting = os.environ.get("TZ", "/etc/localtime").removeprefix(":")
    if setting.startswith("/"):
        setting = str(Path(setting).resolve())
    try:
        return ZoneInfo(setting.rpartition("/zoneinfo/")[2]).key
    except (KeyError, ValueError, OSError):
        return None
