"""This computer's time zone, and the site's."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

if TYPE_CHECKING:
    from solegate.site_time import SiteTime


def use_time_zone(site_time: "SiteTime | None") -> None:
    """From now on, this process reads and shows times in the site's time zone, if it has one."""
    if site_time and os.environ.get("TZ") != site_time.zone.key:
        os.environ["TZ"] = site_time.zone.key
        time.tzset()


def local_time_zone() -> str | None:
    """The name of this computer's time zone, or None. Its present offset would be wrong for half of the year."""
    setting = os.environ.get("TZ", "/etc/localtime").removeprefix(":")
    if setting.startswith("/"):
        setting = str(Path(setting).resolve())
    try:
        return ZoneInfo(setting.rpartition("/zoneinfo/")[2]).key
    except (KeyError, ValueError, OSError):
        return None
