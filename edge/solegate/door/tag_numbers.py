"""Which of a serial reader's frames are a tag's number, and which are damaged. No I/O and no clock.

A frame with no good checksum is judged by the frames around it, and by whether its number is a guest's. Damage
hardly ever gives a guest's number, so such a frame shows that the reader sends no checksums.
"""

import math
from collections.abc import Callable, Iterator

from solegate.door.frames import Frame
from solegate.door.reader import REPEAT_S

DOUBT_S = 0.5  # in which a reader that repeats has sent a whole frame


class TagNumbers:
    def __init__(self, is_assigned: Callable[[str], bool]) -> None:
        self._is_assigned, self._sends_no_checksums = is_assigned, False
        self._checked_at = -math.inf
        self._doubted: list[Frame] = []  # each may be a piece of the frame that is about to come whole
        self._doubted_until = math.inf

    def judge(self, frame: Frame, now: float) -> Iterator[Frame]:
        """Yield the frames that are now decided, in order. A damaged one has no number."""
        if frame.form == "checked":
            self._sends_no_checksums = False
        elif frame.form == "failed" and frame.number and self._is_assigned(frame.number):
            self._sends_no_checksums = True
        if self._sends_no_checksums or (frame.form == "line" and frame.number):
            yield from self.end_doubt()
            yield frame
        elif frame.form in ("checked", "failed") or (frame.form == "bracketed" and now - self._checked_at < REPEAT_S):
            self._checked_at = now
            self._doubted, self._doubted_until = [], math.inf
            yield frame if frame.form == "checked" else frame._replace(number=None)
        elif frame.number is None:
            yield frame
        elif now < self._doubted_until and not self._is_assigned(frame.number):
            self._doubted.append(frame)
            self._doubted_until = min(self._doubted_until, now + DOUBT_S)
        else:
            yield from self.end_doubt()
            yield frame

    def end_doubt(self) -> list[Frame]:
        """Give up the frames that were held back. No checked frame has followed them, so they are numbers."""
        doubted, self._doubted, self._doubted_until = self._doubted, [], math.inf
        return doubted
