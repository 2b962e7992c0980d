"""A serial wristband reader: any that sends a tag's number as text, or in a frame with a checksum."""

import time
from collections.abc import Callable, Iterator
from threading import Event

from solegate.door.frames import Frames
from solegate.door.junk import Junk
from solegate.door.lights import Signal
from solegate.door.reader import RETRY_S, Health, HeldTag
from solegate.door.settings import WristbandSettings
from solegate.door.tag_numbers import TagNumbers
from solegate.ports import explain, open_serial

QUIET_S = 0.5  # a number arrives in one burst, so what is left unfinished for this long was noise


class SerialReader:
    def __init__(
        self,
        part: str,
        settings: WristbandSettings,
        is_assigned: Callable[[str], bool],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._part, self._settings, self._clock = part, settings, clock
        self._numbers, self._held, self._junk = TagNumbers(is_assigned), HeldTag(), Junk(part, settings)

    def signal(self, signal: Signal) -> None:
        """Do nothing, for such a reader only talks."""

    def read(self, stop: Event) -> Iterator[str | Health]:
        path = self._settings.path
        while not stop.is_set():
            try:
                with open_serial(path, self._settings.baud, QUIET_S) as port:
                    yield Health(self._junk.fault)
                    frames = Frames(checks=self._settings.protocol != "text")
                    while not stop.is_set():
                        yield from self._hear(frames, port.read(port.in_waiting or 1))
            except OSError as error:
                yield Health(explain(path, error, f"Plug in the wristband reader, or correct {self._part}.path."))
                stop.wait(RETRY_S)

    def _hear(self, frames: Frames, received: bytes) -> Iterator[str | Health]:
        now, fault = self._clock(), self._junk.fault
        judged = [each for frame in frames.feed(received) for each in self._numbers.judge(frame, now)]
        if not received:
            judged += self._numbers.end_doubt()
        for frame in judged:
            if frame.number:
                self._junk.note_number()
                if self._held.is_new(frame.number, now):
                    yield frame.number
            else:
                self._junk.add(frame, self._held.is_there(now))
                self._held.note_damaged(now)
        self._junk.review(is_quiet=not received)
        if self._junk.fault != fault:
            yield Health(self._junk.fault)
