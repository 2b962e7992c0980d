"""Choosing the reader that a section of the settings describes."""

from collections.abc import Callable

from solegate.door.osdp.keys import KeyFile
from solegate.door.reader import Reader
from solegate.door.settings import WristbandSettings
from solegate.door.wristband import SerialReader


def reader_for(part: str, settings: WristbandSettings, keys: KeyFile, is_assigned: Callable[[str], bool]) -> Reader:
    """Make the reader. `is_assigned` says whether a guest has a number, and is called on the thread that reads."""
    if settings.protocol != "osdp":
        return SerialReader(part, settings, is_assigned)
    from solegate.door.osdp.reader import OsdpReader  # a unit with no OSDP is spared the library

    return OsdpReader(part, settings, keys)
