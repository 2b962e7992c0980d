"""A comment inside the simulator's files, so that they stay known as invented under any name and in any manifest."""

from pathlib import Path

MARK = "Invented feet, from solegate simulate"
_END_BYTES = 4096  # a PNG has its comments before the pixels, and a WAV file before or after the samples


def is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        return MARK.encode() in start + file.read(_END_BYTES)
