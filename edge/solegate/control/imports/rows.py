"""From the cells of one row to what it says of a guest. No error here repeats a cell that could be personal."""

import re
from functools import cache
from typing import NamedTuple

from pydantic import ValidationError

from solegate.control.imports.columns import Layout
from solegate.control.imports.dates import read_moment
from solegate.control.imports.tickets import sell
from solegate.control.pass_terms import PassMaker
from solegate.control.passes import LONG_PAST_S
from solegate.errors import ErrorCode, Refused
from solegate.protocol.arguments import GuestFields
from solegate.protocol.imports import Column, ImportFields
from solegate.roster.passes import Pass
from solegate.site_time import zone_named
from solegate.times import BadTime

_EMPTY = {"", "-", "n/a", "null", "none", "nan", "\\n"}  # what databases and spreadsheets write for no value
_VALID = {"active", "valid", "paid", "confirmed", "current", "ok", "aktiv", "gültig", "bezahlt"}
_VOID = {"cancelled", "canceled", "refunded", "expired", "inactive", "suspended", "frozen", "blocked", "void"}
_VOID |= {"storniert", "abgelaufen", "inaktiv", "gesperrt"}
_MADE_A_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+|\d+[.,]0|\d{1,3}([,\xa0\u202f]\d{3})+", re.IGNORECASE)
_FAILED_FORMULA = re.compile(r"#(n/a|nv|ref!|bezug!|value!|wert!|name\?|div/0!)", re.IGNORECASE)
_NO_END = re.compile(r"never|31\D12\D9999|12\D31\D9999|9999\D12\D31")  # as databases write it
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")
_ONE_LINE = "It must be printable text on one line, of up to 200 characters."
_RULES: dict[str, tuple[Column, str]] = {
    "customer": ("customer", _ONE_LINE),
    "name": ("name", f"The name is not usable. {_ONE_LINE}"),
    "wristband": ("wristband", "A wristband's number is 4 to 32 letters and digits."),
}
Cells = dict[Column, str]


class BadCell(Refused):
    def __init__(self, column: Column | None, message: str, code: str = ErrorCode.INVALID) -> None:
        super().__init__(code, message)
        self.column = column


class GuestRow(NamedTuple):
    line: int
    customer: str | None
    name: str | None
    wristband: str | None
    terms: Pass | None
    ended: bool  # cancelled or long past, so it gives nothing


class RowReader:
    def __init__(self, layout: Layout, command: ImportFields, known_doors: set[str], maker: PassMaker) -> None:
        self._maker = maker
        self._places, self._command, self._known_doors = layout.places, command, known_doors
        self._zone = None if command.time_zone is None else zone_named(command.time_zone)
        self._long_ago_s = maker.clock.now_s() - LONG_PAST_S
        self._doors = cache(self._read_doors)

    def cells(self, row: list[str]) -> Cells:
        """The cells that hold something, by their meaning."""
        cells: Cells = {}
        for column, place in self._places.items():
            cell = row[place]
            if text := _KEPT_AS_TEXT.fullmatch(cell):
                cell = text[1] or text[2] or ""
            if cell and (column.endswith("name") or cell.lower() not in _EMPTY):  # there are people called Null
                cells[column] = cell
        return cells

    def read(self, line: int, cells: Cells) -> GuestRow:
        """Read a row. If its pass has ended, read only whose it is, because it may name a door that is long gone."""
        for column, cell in cells.items():
            if _FAILED_FORMULA.fullmatch(cell):
                raise BadCell(column, "A spreadsheet's formula has failed here. Put in the value, or leave it empty.")
        is_over = self._is_void(cells) or self._has_ended(cells)
        sold = self._ticket(cells) if "ticket" in self._places and not is_over else None
        if is_over or (sold and sold.end_s < self._long_ago_s):
            return GuestRow(line, cells.get("customer"), _name(cells), wristband_if_good(cells), None, ended=True)
        who = _identity(cells)
        return GuestRow(line, who.customer, who.name, who.wristband, sold or self._terms(cells), ended=False)

    def _is_void(self, cells: Cells) -> bool:
        status = cells.get("status", "").lower()
        if "status" in self._places and status not in _VALID and status not in _VOID:
            raise BadCell("status", "This status is not known. Write active or cancelled, or ignore the column.")
        return status in _VOID

    def _has_ended(self, cells: Cells) -> bool:
        return (until_s := self._moment(cells, "until")) is not None and until_s < self._long_ago_s

    def _terms(self, cells: Cells) -> Pass | None:
        if "until" not in cells:
            if "from" in cells:
                raise BadCell("until", "Say when the pass ends, with a date or never.", ErrorCode.INVALID_PASS)
            return None
        terms = Pass(
            from_s=self._moment(cells, "from"),
            until_s=self._moment(cells, "until"),
            doors=self._doors(cells.get("doors", "")),
            companions=_companions(cells.get("companions", "0")),
        )
        return _in_order(terms)

    def _ticket(self, cells: Cells) -> Pass | None:
        """The row's ticket. A row that gives no pass needs none."""
        if "ticket" not in cells:
            if "from" in cells or "until" in cells:
                raise BadCell("ticket", "Name the pass's ticket, or ignore the column.", ErrorCode.INVALID_PASS)
            return None
        if (from_s := self._moment(cells, "from")) is None:
            raise BadCell("from", "Give the date on which the ticket begins. It tells one sale from the next.")
        changes: dict[str, object] = {}
        if "until" in cells:
            changes["until_s"] = self._moment(cells, "until")
        if "doors" in cells or self._command.doors:
            changes["doors"] = self._doors(cells.get("doors", ""))
        if "companions" in cells:
            changes["companions"] = _companions(cells["companions"])
        try:
            sold = sell(self._maker, cells["ticket"], from_s, **changes)
        except (Refused, ValidationError):
            raise BadCell(
                "ticket", "The site has no such ticket. See `solegate rules`.", ErrorCode.UNKNOWN_TICKET
            ) from None
        return _in_order(sold)

    def _moment(self, cells: Cells, column: Column) -> float | None:
        is_end = column == "until"
        if column not in cells or re.fullmatch(_NO_END if is_end else "now", cells[column].lower()):
            return None
        try:
            return read_moment(cells[column][:60], self._zone, self._command.date_order, is_end)
        except BadTime as error:
            raise BadCell(column, str(error)) from None

    def _read_doors(self, cell: str) -> tuple[str, ...] | None:
        """Read the names of doors, in any case and order. None means every door."""
        if cell.lower() in ("all", "all doors", "*", "alle"):
            return None
        names = re.findall(r"[^\s,;|/+]+", cell) or self._command.doors
        if not names:
            if "doors" in self._places:
                raise BadCell("doors", "Name the pass's doors, or write all, or give --door.", ErrorCode.INVALID_PASS)
            return None
        spelling = {door.lower(): door for door in self._known_doors} | {door: door for door in self._known_doors}
        return tuple(sorted({spelling.get(name) or spelling.get(name.lower(), name) for name in names}))


def _companions(cell: str) -> int:
    if not (number := re.fullmatch(r"(\d\d?|100)(?:[.,]0+)?", cell)):
        raise BadCell("companions", "Write a whole number from 0 to 100.")
    return int(number[1])


def _in_order(terms: Pass) -> Pass:
    if terms.end_s <= terms.start_s:
        raise BadCell("until", "The pass would end before it begins. Check its dates.", ErrorCode.INVALID_PASS)
    return terms


def _identity(cells: Cells) -> GuestFields:
    for column in ("customer", "wristband"):
        if _MADE_A_NUMBER.fullmatch(cells.get(column, "")):
            raise BadCell(
                column, "A spreadsheet has made this a number, like 1.23E+11 or 1,042. Export the column as text."
            )
    try:
        return GuestFields(customer=cells.get("customer"), name=_name(cells), wristband=cells.get("wristband"))
    except ValidationError as error:
        raise BadCell(*_RULES[str(error.errors()[0]["loc"][0])]) from None


def wristband_if_good(cells: Cells) -> str | None:
    try:
        return GuestFields(wristband=cells.get("wristband")).wristband
    except ValidationError:
        return None


def _name(cells: Cells) -> str | None:
    """The guest's name. Beside a column of first names alone, `name` can hold the last name."""
    name, first, last = cells.get("name", ""), cells.get("first_name", ""), cells.get("last_name", "")
    if name and (last or not first or first in re.split(r"[\s,]+", name) or name.startswith(f"{first} ")):
        return name
    return f"{first} {last or name}".strip() or None
