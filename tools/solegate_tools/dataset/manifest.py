"""The manifest: a CSV file that says whose each recording or scan is."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from solegate.errors import SolegateError
from solegate.table import find_table, read_text
from solegate_tools.dataset.file_names import FileFinder
from solegate_tools.display.spreadsheet import as_text, from_text, write_csv

COLUMNS = ("subject", "path", "condition", "simulated")
MAX_BYTES = 32 * 2**20  # about 300,000 rows
YES, NO = ("yes", "true", "1"), ("no", "false", "0", "")

Value = TypeVar("Value")


@dataclass(frozen=True)
class Row:
    subject: str
    path: Path
    given: str = ""  # the path as the manifest spells it
    condition: str = ""  # such as `wet` or `slow`; empty is the usual one
    simulated: bool = False  # the feet are invented


def read_manifest(path: Path, *, anonymous: bool = False) -> list[Row]:
    """The rows in the file's order. With `anonymous`, as for probes, subjects may be missing."""
    rows, find = [], partial(FileFinder().find, path.parent)
    for line, cells in _records(path, ["path"] if anonymous else ["subject", "path"]):
        try:
            rows.append(_row(cells, find, anonymous))
        except ValueError as error:
            raise SolegateError(f"{path}, line {line}: {error}") from None
    if not rows:
        raise SolegateError(f"{path} lists no files. Add a row for each recording or scan.")
    return rows if anonymous else _spelt_alike(path, rows)


def write_manifest(path: Path, rows: Iterable[Row]) -> None:
    """Write the rows as a manifest. Files under its folder get relative paths, so that the folder can be moved."""
    folder = path.absolute().parent
    table = [COLUMNS]
    for row in rows:
        file = row.path.absolute()
        given = str(file.relative_to(folder) if file.is_relative_to(folder) else file)
        table.append((as_text(row.subject), as_text(given), as_text(row.condition), "yes" if row.simulated else ""))
    write_csv(path, table)


def by_subject(values: Iterable[tuple[Row, Value]]) -> dict[str, list[Value]]:
    groups: dict[str, list[Value]] = {}
    for row, value in values:
        groups.setdefault(row.subject, []).append(value)
    return groups


def _row(cells: dict[str, str], find: Callable[[str], Path], anonymous: bool) -> Row:
    subject, given, condition, simulated = (cells.get(column, "") for column in COLUMNS)
    if not given or not (subject or anonymous):
        raise ValueError(f"the {'subject' if given else 'path'} is empty. Fill it in, or remove the row.")
    if any(unicodedata.category(letter) == "Cc" for letter in subject + given + condition):
        raise ValueError("a cell holds a line break or another control character. Remove it.")
    if simulated.lower() not in YES + NO:
        raise ValueError(f"simulated is {simulated!r}. Write yes or no.")
    return Row(subject, find(given.replace("\\", "/")), given, condition.lower(), simulated.lower() in YES)


def _spelt_alike(path: Path, rows: list[Row]) -> list[Row]:
    """Give names that differ only in how accents and spaces are encoded the first one's spelling.

    Names that differ only in case are an error.
    """
    first: dict[str, tuple[str, str]] = {}
    spelling = {}
    for subject in dict.fromkeys(row.subject for row in rows):
        look = " ".join(unicodedata.normalize("NFC", subject).split())
        first_look, spelling[subject] = first.setdefault(look.lower(), (look, subject))
        if look != first_look:
            raise SolegateError(f"{path} has both {first_look} and {look}. Spell one person alike, and two apart.")
    return [
        row if row.subject == spelling[row.subject] else replace(row, subject=spelling[row.subject]) for row in rows
    ]


def _records(path: Path, required: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its line number."""
    table = find_table(str(path), read_text(path, MAX_BYTES), lambda cells: set(required) <= set(map(str.lower, cells)))
    if table is None:
        raise SolegateError(
            f"{path} has no header row with the columns subject and path. Start it with `subject,path`."
        )
    header = [heading.lower() for heading in table.headings]
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise SolegateError(f"{path} has two columns named {repeated[0]}. Rename one.")
    for line, cells, problem in table.rows():
        if problem:
            raise SolegateError(f"{path}, line {line}: {problem}")
        if cells:
            yield line, dict(zip(header, map(from_text, cells), strict=True))
