"""CSV that people open in a spreadsheet, where a guest's name must not run as a formula."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from solegate.files import replacing

# What starts a formula, with the full-width forms that East Asian locales accept (OWASP, "CSV Injection").
# Leading apostrophes are included so that `from_text` undoes `as_text` exactly.
_FORMULA = re.compile(r"['\s]*[-=+@\uff0d\uff1d\uff0b\uff20]")


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would compute. Anything else stays exactly as it is."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write the rows as CSV, replacing the whole file. Nothing is escaped: pass people's text through `as_text`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        csv.writer(text).writerows(rows)
        text.detach()
