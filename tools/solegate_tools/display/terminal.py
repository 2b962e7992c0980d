"""Text for a terminal, where a name or a message from the broker must not act as a control code."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime

WIDEST_COLUMN = 100  # room for a ticket's terms. A longer cell pushes only its own row out of line.
_JOINERS = "\u200c\u200d"  # needed to spell Persian and emoji; the other format characters can reorder a line


def printable(value: object) -> str:
    text = str(value)
    return text if text.isprintable() else "".join(map(_shown, text))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def local_time(iso: str | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(iso).astimezone().strftime(pattern) if iso else ""


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the rows in aligned columns. Rich's own tables take seconds for 10,000 rows."""
    columns = [_padded(list(map(printable, column))) for column in zip(header, *rows, strict=True)]
    print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _padded(column: list[str]) -> list[str]:
    widths = [len(cell) if cell.isascii() else _width(cell) for cell in column]
    widest = min(WIDEST_COLUMN, max(widths))
    return [cell + " " * (widest - width) for cell, width in zip(column, widths, strict=True)]


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def _shown(character: str) -> str:
    harmless = character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"
    return character if harmless else ascii(character)[1:-1]
