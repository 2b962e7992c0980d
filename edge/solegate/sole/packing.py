"""Several byte strings as one."""

import struct
from collections.abc import Iterable
from itertools import accumulate, pairwise


def pack(parts: Iterable[bytes]) -> bytes:
    whole = list(parts)
    return struct.pack(f"<H{len(whole)}I", len(whole), *map(len, whole)) + b"".join(whole)


def unpack(packed: bytes) -> list[bytes]:
    """Raises `struct.error` if it is not whole."""
    (count,) = struct.unpack_from("<H", packed)
    ends = list(accumulate(struct.unpack_from(f"<{count}I", packed, 2), initial=2 + 4 * count))
    if ends[-1] != len(packed):
        raise struct.error("the parts do not add up")
    return [packed[start:end] for start, end in pairwise(ends)]
