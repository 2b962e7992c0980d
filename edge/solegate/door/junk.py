"""Bytes from a serial reader that gave no number: when they are a fault, and its likely cause. No I/O and no clock."""

from solegate.door.frames import Frame
from solegate.door.settings import WristbandSettings

SOME_BYTES = 4  # fewer are what a line gives when it is powered
MANY_BYTES = 48  # more than three damaged frames in a row


class Junk:
    def __init__(self, part: str, settings: WristbandSettings) -> None:
        self.fault: str | None = None  # only a number ends it
        self._part, self._settings = part, settings
        self._frames: list[Frame] = []
        self._follows_a_tag = False

    def add(self, frame: Frame, tag_is_there: bool) -> None:
        if not self._frames:
            self._follows_a_tag = tag_is_there
        self._frames.append(frame)

    def note_number(self) -> None:
        self._frames, self.fault = [], None

    def review(self, is_quiet: bool) -> None:
        """Make a fault of what has gathered. A few damaged frames are usual as a tag is taken away."""
        size = sum(len(frame.text) for frame in self._frames)
        if size >= MANY_BYTES or (is_quiet and size >= SOME_BYTES and not self._follows_a_tag):
            self.fault = f"{self._settings.path} sends bytes that are no number. {self._likely_cause()}"
        if size >= MANY_BYTES or is_quiet:
            self._frames = []

    def _likely_cause(self) -> str:
        part, frames = self._part, self._frames
        if 2 * sum(frame.form == "failed" for frame in frames) > len(frames):
            return (
                "Their checksums fail. Move the reader away from metal and from other readers, and check its supply. "
                f'If it sends no checksum, set {part}.protocol = "text".'
            )
        if all(frame.text.isascii() and frame.text.decode().isprintable() for frame in frames):
            return "They are text. Set the reader to send only 4 to 32 letters and digits, and then CR or LF."
        return (
            f"Most likely it does not run at {self._settings.baud} baud: correct {part}.baud. "
            "Or its signal is inverted, as RS-232 is, or it speaks a binary protocol."
        )
