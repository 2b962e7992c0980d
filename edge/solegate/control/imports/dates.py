"""Dates and times as spreadsheets write them. One that can be read in two ways is never guessed."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from solegate.errors import SolegateError
from solegate.protocol.imports import DateOrder

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:n]: number for number, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, len(name))}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = r"(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
_TIME = rf"(?:(?:t|,? ){_CLOCK} ?(?P<zone>z|utc|[+-][\d:]+)?)?"
_FORMS = [
    re.compile(form + _TIME, re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?P<month>[a-z]+)[.,]?[- ]{_YEAR}",
        rf"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]


class BadDate(ValueError):
    """Its message shows the cell only if that has the form of a date, since any other text could be a name."""


def read_moment(cell: str, zone: ZoneInfo | None, order: DateOrder | None, is_end: bool) -> float:
    """The time in seconds. A date alone includes that whole day."""
    return _read(" ".join(cell[:60].lower().split()), zone, order, is_end)


@lru_cache(maxsize=4096)  # an export has few different dates
def _read(text: str, zone: ZoneInfo | None, order: DateOrder | None, is_end: bool) -> float:
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            raise BadDate("This is a spreadsheet's number for a day. Format the column as dates, and save it again.")
        raise BadDate("This is not a date. Write it as 2027-03-01, or as 2027-03-01 14:30.")
    parts = match.groupdict()
    try:
        day = _day(text, parts, order)
        if not 1971 <= day.year < 8999:
            raise BadDate("A pass must lie between the years 1971 and 8999. For one with no end, write never.")
        moment = datetime.combine(day, _time(parts) if parts["hour"] else time())
    except BadDate:
        raise
    except (ValueError, KeyError):
        raise BadDate("There is no such day or time. Check the cell, and --date-order if it was given.") from None
    if is_end and not parts["hour"]:
        moment += timedelta(days=1)
    if moment.tzinfo is None and zone is None:
        raise SolegateError("The file's dates name no time zone. Give one, as in --time-zone Europe/Berlin.")
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def _day(text: str, parts: dict[str, str], order: DateOrder | None) -> date:
    year = int(parts["year"])
    if has_short_year := len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX strptime does
    if "month" in parts:
        month = parts["month"]
        return date(year, int(month) if month.isdigit() else _MONTH_NUMBERS[month], int(parts["day"]))
    first, second = int(parts["first"]), int(parts["second"])
    if order is None:
        if parts["mark"] == ".":  # no spreadsheet writes the month first with dots
            order = "dmy"
        elif has_short_year or (first != second and max(first, second) <= 12):
            raise BadDate(f"{text} can be read in more than one way. Say --date-order dmy or --date-order mdy.")
        else:
            order = "mdy" if second > 12 else "dmy"
    return date(year, second, first) if order == "dmy" else date(year, first, second)


def _time(parts: dict[str, str]) -> time:
    hour = int(parts["hour"])
    if parts["half"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone = "Z" if parts["zone"] in ("z", "utc") else parts["zone"] or ""
    return time.fromisoformat(f"{hour:02}{parts['rest']}{zone}")
