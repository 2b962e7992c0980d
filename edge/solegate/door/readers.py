"""Choosing the reader that a section of the settings describes."""

from solegate.door.osdp.keys import KeyFile
from solegate.door.reader import Reader
from solegate.door.settings import WristbandSettings
from solegate.door.wristband import SerialReader


def reader_for(part: str, settings: WristbandSettings, keys: KeyFile) -> Reader:
    if settings.protocol != "osdp":
        return SerialReader(part, settings)
    from solegate.door.osdp.reader import OsdpReader  # a unit with no OSDP is spared the library

    return OsdpReader(part, settings, keys)
