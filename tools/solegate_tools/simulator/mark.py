"""Marking a recording as one of invented feet."""

import os
import struct
from pathlib import Path

from solegate.mat.mark import MARK

__all__ = ["MARK", "mark_recording"]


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
