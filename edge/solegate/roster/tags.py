"""The spellings of one wristband: what a reader sends, and the number that is printed on it.

An EM4100 tag holds a code of five bytes. An RDM6300 or an ID-12LA sends it as ten hex digits, and then their XOR.
The last four bytes are printed on the tag, in decimal. So 0F0075BCD117, 0F0075BCD1, 0007716049 and 7716049 are one tag.
"""

import re
from collections.abc import Iterable
from functools import reduce
from operator import xor

PRINTED_DIGITS = 10
_CODE = re.compile(r"([0-9A-F]{10})(.{0,2})")


def checksum(code: str) -> int:
    return reduce(xor, bytes.fromhex(code))


def with_checksum(code: str) -> str:
    return f"{code}{checksum(code):02X}"


def code_in(number: str) -> str | None:
    """The tag's ten hex digits, if the number is a spelling of them. Ten decimal digits alone are a printed number."""
    if not (match := _CODE.fullmatch(number)):
        return None
    code, rest = match.groups()
    if not rest:
        return None if code.isdecimal() else code
    # Release 0.1 stored a checksum that came as one raw byte as a character, in capitals.
    return code if rest in (f"{checksum(code):02X}", chr(checksum(code)).upper()) else None


def printed_on(number: str) -> int | None:
    """The number that is printed on the tag, if this spelling tells it."""
    if code := code_in(number):
        return int(code[2:], 16)
    return int(number) if number.isdecimal() else None


def is_same_tag(number: str | None, other: str | None) -> bool:
    """Whether two numbers can be of one tag. Codes that differ in their first byte are two tags with one print."""
    if number == other or number is None or other is None:
        return number == other
    code, other_code = code_in(number), code_in(other)
    if code and other_code:
        return code == other_code
    if code or other_code:
        text = other if code else number
        return text == (code or other_code) or (len(text) <= PRINTED_DIGITS and printed_on(number) == printed_on(other))
    return _without_zeros(number) == _without_zeros(other)


def is_among(number: str | None, numbers: Iterable[str]) -> bool:
    return any(is_same_tag(number, other) for other in numbers)


def index_keys(number: str) -> list[str]:
    """Where to file a number and where to look for it. Any two spellings of a tag have a key in common."""
    if (code := code_in(number)) is None:
        return [_without_zeros(number)]
    return sorted({str(printed_on(number)), *([_without_zeros(code)] if code.isdecimal() else [])})


def _without_zeros(number: str) -> str:
    return str(int(number)) if number.isdecimal() else number
