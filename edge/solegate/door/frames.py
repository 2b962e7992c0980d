"""From a serial reader's bytes to numbers. No I/O and no clock."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from solegate.roster.tags import checksum, code_in, with_checksum

STX, ETX = b"\x02", b"\x03"
LONGEST_FRAME = 128
NUMBER = re.compile(rb"[0-9A-Z]{4,32}")
# A checksum that comes as one raw byte can be any of the bytes that otherwise end a frame.
_RAW_FRAME = re.compile(rb"\x02([0-9A-F]{10})(.)(?:\r\n)?\x03", re.DOTALL)
_RAW_FRAME_SO_FAR = re.compile(rb"\x02([0-9A-F]{10})(.)(?:\r\n?)?", re.DOTALL)
_TEXT_FRAME = re.compile(rb"(\x02?+)([^\x02\x03\r\n]*+)(?:([\x03\r\n])|(?=\x02))")
_CHECKED_LENGTHS = (11, 12)  # after an STX: ten hex digits, and a checksum in either form


class Frame(NamedTuple):
    text: bytes
    number: str | None = None  # what it says, if that is a number
    # "checked" and "failed" have the length of a frame with a checksum. "bracketed" began with STX, or ended with ETX.
    form: Literal["checked", "failed", "bracketed", "line"] = "line"


class Frames:
    def __init__(self, checks: bool) -> None:
        self._checks, self._rest = checks, b""

    def feed(self, received: bytes) -> Iterator[Frame]:
        """Yield the frames that are now whole. No bytes mean that the line has gone quiet, which ends any frame."""
        self._rest += received
        while self._rest and not (received and self._raw_code(_RAW_FRAME_SO_FAR.fullmatch(self._rest))):
            if (match := _RAW_FRAME.match(self._rest)) and (code := self._raw_code(match)):
                frame = Frame(match[1], with_checksum(code), "checked")
            elif match := _TEXT_FRAME.match(self._rest):
                frame = self._text_frame(*match.groups())
            elif received and len(self._rest) <= LONGEST_FRAME:
                return
            else:  # what is left of an overlong frame stays too long to be a number
                text, self._rest = self._rest, self._rest[-LONGEST_FRAME:] if received else b""
                yield Frame(text)
                return
            self._rest = self._rest[match.end() :]
            if frame.text:
                yield frame

    def _raw_code(self, match: re.Match[bytes] | None) -> str | None:
        """The ten hex digits of a match, if the byte after them is their checksum."""
        code = match[1].decode() if match and self._checks else None
        return code if match and code and checksum(code) == ord(match[2]) else None

    def _text_frame(self, start: bytes, text: bytes, end: bytes | None) -> Frame:
        plain = text.upper().translate(None, b" :-")
        number = plain.decode() if end and len(text) < LONGEST_FRAME and NUMBER.fullmatch(plain) else None
        is_in_groups = len(text) - len(plain) > 1  # as "04 A1 B2 C3" is
        if self._checks and start and len(text) in _CHECKED_LENGTHS and not is_in_groups:
            if number and re.fullmatch("[0-9A-F]{12}", number) and with_checksum(number[:10]) == number:
                return Frame(text, number, "checked")
            is_damaged_code = number is not None and code_in(number) is not None  # a checksum that became a space
            return Frame(text, None if is_damaged_code else number, "failed")
        return Frame(text, number, "bracketed" if start == STX or end == ETX else "line")
