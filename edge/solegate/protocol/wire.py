"""The local socket's protocol.

The client sends one line of JSON: a command's arguments, with its name under "command". Lines of progress may come
back, and then one with the reply. The request {"command": "samples"} instead gets the stream of `samples.py`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SAMPLES = "samples"


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """A short name for the socket at `path`. An address holds 107 bytes, and a state folder's may be longer."""
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
