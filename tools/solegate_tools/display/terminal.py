"""Text for a terminal, where a name or a message from the broker must not act as a control code."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime

_JOINERS = "\u200c\u200d"  # needed to spell Persian and emoji; the other format characters can reorder a line


def printable(value: object) -> str:
    text = str(value)
    return text if text.isprintable() else "".join(map(_shown, text))


def local_time(iso: str | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(iso).astimezone().strftime(pattern) if iso else ""


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the rows in aligned columns. Rich's own tables take seconds for 10,000 rows."""
    from rich.cells import cell_len

    lines = [header, *([printable(cell) for cell in row] for row in rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True)).rstrip())


def _shown(character: str) -> str:
    harmless = character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"
    return character if harmless else ascii(character)[1:-1]
