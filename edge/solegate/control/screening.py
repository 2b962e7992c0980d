"""Refusing a command that is far too large before it is parsed, which could take seconds and a gigabyte."""

import json
import re
from contextlib import suppress

from solegate.errors import ErrorCode, Refused

MOST_STRINGS = 5_000
MOST_BYTES_OUTSIDE_STRINGS = 1 << 17
_ID = re.compile(rb'"id"\s{0,9}:\s{0,9}("(?:[^"\\]|\\.){1,128}")')


def check_size(payload: bytes) -> None:
    """Refuse JSON with too many values. A few long strings are fine, such as sealed captures or a CSV file."""
    if len(payload) < MOST_STRINGS:
        return
    parts = payload.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 2 * MOST_STRINGS)
    if len(parts) > 2 * MOST_STRINGS or sum(map(len, parts[::2])) > MOST_BYTES_OUTSIDE_STRINGS:
        raise Refused(
            ErrorCode.LIMIT, "The command has far too many arguments. For many guests at once, use `import_guests`."
        )


def id_in(payload: bytes) -> str | None:
    """A guess at the id of a command that is not parsed, so that its sender can be told."""
    found = _ID.search(payload[:1024]) or _ID.search(payload[-1024:])
    with suppress(ValueError):
        return str(json.loads(found[1])).encode().decode() if found else None
    return None
