"""Several byte strings as one."""

import struct
from collections.abc import Iterable
from typing import TypeVar

from solegate.errors import SolegateError

Buffer = TypeVar("Buffer", bytes, memoryview)

_SIZE = struct.Struct("<I")


def pack(parts: Iterable[bytes]) -> bytes:
    return b"".join(piece for part in parts for piece in (_SIZE.pack(len(part)), part))


def unpack(packed: Buffer) -> list[Buffer]:
    parts, end = [], 0
    while end + _SIZE.size <= len(packed):
        start = end + _SIZE.size
        end = start + _SIZE.unpack_from(packed, end)[0]
        parts.append(packed[start:end])
    if end != len(packed):
        raise SolegateError("The data is cut short or damaged.")
    return parts
