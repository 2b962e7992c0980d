"""CSV that people open in a spreadsheet, where a guest's name must not run as a formula."""

import codecs
import csv
import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from solegate.files import replacing

# What starts a formula, with the full-width forms that East Asian locales accept (OWASP, "CSV Injection").
# Leading apostrophes are included so that `from_text` undoes `as_text` exactly.
_FORMULA = re.compile(r"['\s]*[-=+@\uff0d\uff1d\uff0b\uff20]")

Rows = Iterable[Iterable[object]]


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would compute. Anything else stays exactly as it is."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_csv(path: Path, rows: Rows) -> None:
    """Write the rows as CSV, replacing the whole file. Nothing is escaped: pass people's text through `as_text`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        _write(file, rows, "\r\n", path.parent)


def print_csv(rows: Rows) -> None:
    """Print the rows as CSV. Redirected to a new file they open in Excel too, and a pipe gets plain text at once."""
    sys.stdout.flush()
    if sys.stdout.seekable() and not sys.stdout.isatty() and sys.stdout.tell() == 0:
        _write(sys.stdout.buffer, rows, "\n", None)
    else:
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)


def _write(file: IO[bytes], rows: Rows, line_end: str, scratch: Path | None) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs for accents. Plain ASCII is written without the mark."""
    with TemporaryFile("w+", encoding="utf-8", newline="", dir=scratch) as text:
        csv.writer(text, lineterminator=line_end).writerows(rows)

        def pieces() -> Iterator[str]:
            text.seek(0)
            return iter(partial(text.read, 1 << 20), "")

        if not all(map(str.isascii, pieces())):
            file.write(codecs.BOM_UTF8)
        file.writelines(map(str.encode, pieces()))
