"""Dates and times as people type them and spreadsheets write them. One that can be read in two ways is never guessed.

Commands, the desk, imports and MQTT all read times here. No error repeats the text, which could be a name.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from solegate.roster.durations import read_duration_s

DateOrder = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:n]: number for number, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, len(name))}
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SECONDS = r"(?P<seconds>\d\d(?:[.,]\d+)?)"
_CLOCK = rf"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::{_SECONDS})?)? ?(?P<half>[ap]m)?"
_OFFSET = r" ?(?P<offset>z|utc|[+-]\d\d(?::?\d\d)?)?"
_TIME = rf"(?:(?:t|,? ){_CLOCK})?{_OFFSET}"
_COMPACT_DAY = r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
_FORMS = (  # each is compiled when it is first tried
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)" + _TIME,
    _COMPACT_DAY + _TIME,
    rf"{_COMPACT_DAY}[t ]?(?P<hour>\d\d)(?P<minute>\d\d){_SECONDS}?{_OFFSET}",
    rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}{_TIME}",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?P<month>[a-z]+)[.,]?[- ]{_YEAR}{_TIME}",
    rf"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}{_TIME}",
    rf"(?P<near>{'|'.join(_DAYS_FROM_TODAY)}){_TIME}",
    rf"(?=\d\d?[:h]\d|[\d.]+ ?[ap]m){_CLOCK}{_OFFSET}",  # not 14.03, which may be a date
)

Parts = dict[str, str]


class BadTime(ValueError):
    """The text is no time. The message gives the cause and the cure."""


class UnknownForm(BadTime):
    """The text is not written in any of the forms that are read."""


class AmbiguousDate(BadTime):
    """The day and the month could be either way round."""


def read_time(text: str, is_end: bool, since: datetime | None = None, order: DateOrder | None = None) -> datetime:
    """Read a time. It has an offset only if the text gives or implies one. An end with no clock is that day's end.

    `15:00` is on the day of `since`, and `+3h` is counted from it. Without it, nothing is read that depends on when.
    """
    text = " ".join(text[:60].lower().split())
    try:
        if re.match(r"[+-] ?\d", text):
            length = timedelta(seconds=_duration_s(text[1:]))
            return _required(since).astimezone(UTC) + (length if text[0] == "+" else -length)
        parts = _parts(text)
        start = datetime.combine(_day(text, parts, since, order), _offset_midnight(parts))
        return start + (_since_midnight(parts) if "hour" in parts else timedelta(is_end))
    except BadTime:
        raise
    except OverflowError:
        raise BadTime("This is too far ahead. For a pass with no end, write never.") from None
    except (ValueError, KeyError):
        raise BadTime("There is no such day or time.") from None


def is_only_a_clock(text: str) -> bool:
    return bool(re.fullmatch(_FORMS[-1], text.strip().lower(), re.ASCII))


def _parts(text: str) -> Parts:
    for form in _FORMS:
        if match := re.fullmatch(form, text, re.ASCII):
            return {name: part for name, part in match.groupdict().items() if part}
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise BadTime("This is a spreadsheet's number for a day. Format the column as dates, and save it again.")
    raise UnknownForm("This is not a date. Write it as 2027-03-01, or as 2027-03-01 14:30.")


def _required(since: datetime | None) -> datetime:
    if since is None:
        raise BadTime("This would depend on when it is read. Write the date too, as in 2027-03-01 14:30.")
    return since


def _duration_s(text: str) -> int:
    try:
        return read_duration_s(text)
    except ValueError:
        raise BadTime("Write a length of time as +90m, +3h, +2h30m or +30d.") from None


def _day(text: str, parts: Parts, since: datetime | None, order: DateOrder | None) -> date:
    if "year" not in parts:
        given = _required(since)
        if "near" in parts:
            return datetime.now(given.tzinfo).date() + timedelta(_DAYS_FROM_TODAY[parts["near"]])
        return given.date()
    year = int(parts["year"])
    if has_short_year := len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX strptime does
    if "month" in parts:
        month = parts["month"]
        return date(year, int(month) if month.isdigit() else _MONTH_NUMBERS[month], int(parts["day"]))
    first, second = int(parts["first"]), int(parts["second"])
    if order is None:
        if parts["mark"] == ".":  # nobody writes the month first with dots
            order = "dmy"
        elif has_short_year or (first != second and max(first, second) <= 12):
            raise AmbiguousDate("It can be read in more than one way. Write it as 2027-03-01.")
        else:
            order = "mdy" if second > 12 else "dmy"
    return date(year, second, first) if order == "dmy" else date(year, first, second)


def _offset_midnight(parts: Parts) -> time:
    offset = parts.get("offset", "")
    return time.fromisoformat("00:00" + ("Z" if offset in ("z", "utc") else offset))


def _since_midnight(parts: Parts) -> timedelta:
    """What the clock shows, from 00:00 to 24:00."""
    hour, minute = int(parts["hour"]), int(parts.get("minute", 0))
    seconds = float(parts.get("seconds", "0").replace(",", "."))
    if minute > 59 or seconds >= 60 or (hour > 12 if "half" in parts else (hour, minute, seconds) > (24, 0, 0)):
        raise ValueError
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    return timedelta(hours=hour, minutes=minute, seconds=seconds)
