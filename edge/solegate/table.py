"""CSV as people save it: with commas, semicolons or tabs, a title above the header, and blank rows."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from solegate.errors import SolegateError

MOST_TITLE_LINES = 20
MOST_COLUMNS = 500
LONGEST_LINE = 2**15  # characters, so that no one row takes long
_LINE = re.compile(rf"(?s)(?=.)[^\r\n]{{0,{LONGEST_LINE + 1}}}(?:\r\n?|\n)?")


class TableRow(NamedTuple):
    line: int  # where it begins, from 1
    cells: list[str]  # stripped, and one for each heading. A blank row and a repeat of the header have none
    problem: str | None = None


@dataclass(frozen=True)
class Table:
    source: str  # what an error calls it
    text: str
    title_lines: int
    delimiter: str
    headings: list[str]

    def rows(self) -> Iterator[TableRow]:
        """Each row under the header, read only when it is asked for."""
        width, header = len(self.headings), [heading.lower() for heading in self.headings]
        for line, raw in islice(self._records(), 1, None):
            cells = [cell.strip() for cell in raw]
            if any(cells[width:]):
                yield TableRow(line, cells[:width], f"too many cells. Quote a cell that holds {self.delimiter!r}.")
            elif not any(cells) or all(_heading(a).lower() == b for a, b in zip(cells, header, strict=False)):
                yield TableRow(line, [])
            else:
                yield TableRow(line, cells[:width] + [""] * (width - len(cells)))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        line, taken = self.title_lines + 1, list[str]()

        def take() -> Iterator[str]:
            for text in islice(_lines(self.text), self.title_lines, None):
                if len(text.rstrip("\r\n")) > LONGEST_LINE:
                    raise csv.Error(f"a line is over the limit of {LONGEST_LINE:,} characters")
                taken.append(text)
                yield text

        try:
            for cells in csv.reader(take(), delimiter=self.delimiter, skipinitialspace=True):
                if len(taken) > 1:
                    self._check_quotes(taken)
                yield line, cells
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            raise SolegateError(f"{self.source}, line {line}: {error}. Look for an open quote.") from None

    def _check_quotes(self, lines: list[str]) -> None:
        """Refuse a row of several lines unless its quotes are in order. A stray one swallows the rows below it."""
        try:
            next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            raise csv.Error("a cell runs on over a line break") from None


def find_table(source: str, text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line whose cells `is_header` accepts."""
    text = text.removeprefix("\ufeff")
    for number, line in enumerate(islice(_lines(text), MOST_TITLE_LINES)):
        for delimiter in sorted(",;\t", key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_header(headings := [_heading(cell) for cell in cells[:MOST_COLUMNS]]):
                return Table(source, text, number, delimiter, headings)
    return None


def read_text(path: Path, most_bytes: int) -> str:
    """The content of a CSV file, which must be UTF-8."""
    try:
        with path.open("rb") as file:
            return text_of(file, str(path), most_bytes)
    except OSError as error:
        raise SolegateError(f"{path}: {error.strerror}. Name a CSV file.") from None


def text_of(file: IO[bytes], source: str, most_bytes: int) -> str:
    """As `read_text`, of an open file. `source` is what an error calls it."""
    if len(content := file.read(most_bytes + 1)) > most_bytes:
        raise SolegateError(f"{source} is over the limit of {most_bytes >> 20} MB. Split it.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SolegateError(f'{source}, line {line}: this is not UTF-8 text. Save it as "CSV UTF-8".') from None


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _heading(cell: str) -> str:
    return cell.strip().strip('"')
