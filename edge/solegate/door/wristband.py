"""A serial wristband reader: any that sends a tag's number as text, or in a frame with a checksum."""

import math
import time
from collections.abc import Callable, Iterator
from threading import Event

from solegate.door.frames import Frame, Frames
from solegate.door.lights import Signal
from solegate.door.reader import REPEAT_S, RETRY_S, Health, HeldTag
from solegate.door.settings import WristbandSettings
from solegate.ports import explain, open_serial

QUIET_S = 0.5  # a number arrives in one burst, so what is left unfinished for this long was noise
SOME_JUNK = 4  # bytes. Fewer are what a line gives when it is powered.
MUCH_JUNK = 48  # more than three damaged frames in a row


class SerialReader:
    def __init__(self, part: str, settings: WristbandSettings, clock: Callable[[], float] = time.monotonic) -> None:
        self._part, self._settings, self._clock = part, settings, clock
        self._held = HeldTag()
        self._checked_at = -math.inf
        self._junk: list[Frame] = []  # since the last number
        self._junk_follows_a_tag = False
        self._fault: str | None = None  # of what it sends. Only a number ends it.

    def signal(self, signal: Signal) -> None:
        """Do nothing, for such a reader only talks."""

    def read(self, stop: Event) -> Iterator[str | Health]:
        path = self._settings.path
        while not stop.is_set():
            try:
                with open_serial(path, self._settings.baud, QUIET_S) as port:
                    yield Health(self._fault)
                    frames = Frames(checks=self._settings.protocol != "text")
                    while not stop.is_set():
                        yield from self._hear(frames, port.read(port.in_waiting or 1))
            except OSError as error:
                yield Health(explain(path, error, f"Plug in the wristband reader, or correct {self._part}.path."))
                stop.wait(RETRY_S)

    def _hear(self, frames: Frames, received: bytes) -> Iterator[str | Health]:
        now, fault = self._clock(), self._fault
        for frame in frames.feed(received):
            is_fragment = frame.is_bracketed and not frame.is_checked and now - self._checked_at < REPEAT_S
            if frame.is_checked or is_fragment:
                self._checked_at = now
            if frame.number and not is_fragment:
                self._junk, self._fault = [], None
                if self._held.is_new(frame.number, now):
                    yield frame.number
            else:
                if not self._junk:
                    self._junk_follows_a_tag = self._held.is_there(now)
                self._held.note_damaged(now)
                self._junk.append(frame)
        self._judge_junk(is_quiet=not received)
        if self._fault != fault:
            yield Health(self._fault)

    def _judge_junk(self, is_quiet: bool) -> None:
        """Make a fault of bytes that gave no number. A few damaged frames are usual as a tag is taken away."""
        size = sum(len(frame.text) for frame in self._junk)
        if size >= MUCH_JUNK or (is_quiet and size >= SOME_JUNK and not self._junk_follows_a_tag):
            self._fault = f"{self._settings.path} sends bytes that are no number. {self._likely_cause()}"
        if size >= MUCH_JUNK or is_quiet:
            self._junk = []

    def _likely_cause(self) -> str:
        part, texts = self._part, [frame.text for frame in self._junk]
        if 2 * sum(frame.is_checked for frame in self._junk) > len(texts):
            return (
                "Their checksums fail. Move the reader away from metal and from other readers, and check its supply. "
                f'If it sends no checksum, set {part}.protocol = "text".'
            )
        if all(text.isascii() and text.decode().isprintable() for text in texts):
            return "They are text. Set the reader to send only 4 to 32 letters and digits, and then CR or LF."
        return (
            f"Most likely it does not run at {self._settings.baud} baud: correct {part}.baud. "
            "Or its signal is inverted, as RS-232 is, or it speaks a binary protocol."
        )
