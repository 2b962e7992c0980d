"""A comment inside the simulator's files, so that they stay known as invented under any name and in any manifest."""

import os
import struct
from pathlib import Path

MARK = "Invented feet, from solegate simulate"
_END_BYTES = 4096  # a PNG has its comments before the pixels, and a WAV file before or after the samples


def mark_recording(path: Path) -> None:
    """Append RIFF's usual comment: an ICMT chunk in an INFO list."""
    comment = MARK.encode() + b"\0"
    info = struct.pack(f"<4s4sI{len(comment) + len(comment) % 2}s", b"INFO", b"ICMT", len(comment), comment)
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(struct.pack("<4sI", b"LIST", len(info)) + info)
        size = file.tell()
        file.seek(4)
        file.write(struct.pack("<I", size - 8))


def is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        return MARK.encode() in start + file.read(_END_BYTES)
