"""A serial wristband reader: any that sends a tag's number as text, ended by CR, LF or ETX."""

import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event

from serial import Serial

from solegate.door.settings import WristbandSettings
from solegate.ports import explain, open_serial

RETRY_S = 1.0
QUIET_S = 0.5  # a number arrives in one burst, so what is left unfinished for this long was noise
REPEAT_S = 1.5  # many readers repeat a tag for as long as it is held to them
LONGEST_FRAME = 128
FRAME_EDGE = re.compile(rb"[\x02\x03\r\n]")
NUMBER = re.compile(rb"[0-9A-Z]{4,32}")


@dataclass(frozen=True)
class ReaderFault:
    """The reader cannot be read. This repeats about once a second for as long as that lasts."""

    cause: str


def read_taps(
    settings: WristbandSettings, stop: Event, clock: Callable[[], float] = time.monotonic
) -> Iterator[str | ReaderFault]:
    """Each tap's number, in capitals and without separators, until `stop` is set."""
    last, last_at = "", -math.inf
    while not stop.is_set():
        try:
            with open_reader(settings) as port:
                for number in _numbers(port, stop):
                    now = clock()
                    is_repeat = number == last and now - last_at < REPEAT_S
                    last, last_at = number, now
                    if not is_repeat:
                        yield number
        except OSError as error:
            yield fault_of(settings, error)
            stop.wait(RETRY_S)


def open_reader(settings: WristbandSettings) -> Serial:
    return open_serial(settings.path, settings.baud, QUIET_S)


def fault_of(settings: WristbandSettings, error: OSError) -> ReaderFault:
    return ReaderFault(explain(settings.path, error, "Plug in the wristband reader, or correct wristband.path."))


def _numbers(port: Serial, stop: Event) -> Iterator[str]:
    unfinished = b""
    while not stop.is_set():
        received = port.read(port.in_waiting or 1)
        *frames, unfinished = FRAME_EDGE.split(unfinished[:LONGEST_FRAME] + received if received else b"")
        for frame in frames:
            number = frame.upper().translate(None, b" :-")
            if len(frame) < LONGEST_FRAME and NUMBER.fullmatch(number):
                yield number.decode()
