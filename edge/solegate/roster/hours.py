"""Weekly hours and dates as people write them, such as "Mon-Fri 22:00-02:00" or "2027-12-24 to 2027-12-26".

They are tested against a wall minute: what the site's clocks show, counted in minutes from 1970-01-01 00:00. So the
hour that is skipped in spring never holds, and the one that is repeated in autumn holds twice.
"""

import calendar
import re
from functools import lru_cache
from typing import NamedTuple

DAY = 24 * 60
WEEK = 7 * DAY
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FIRST_DAY = _DAYS.index("thursday")  # of 1970
_DASH = r"\s*(?:-|\u2013|\bto\b)\s*"
_CLOCK = r"\d\d?:\d\d"
_DATE = r"\d{4}-\d\d-\d\d"
_PERIOD = re.compile(rf"(?P<days>.*?)\s*(?:(?P<begin>{_CLOCK}){_DASH}(?P<end>{_CLOCK}))?", re.ASCII | re.DOTALL)
_DATES = re.compile(rf"({_DATE})(?:{_DASH}({_DATE}))?", re.ASCII)
_EXAMPLES = "Write it as 'Mon-Fri 09:00-22:00', 'Sat,Sun', '22:00-02:00' or '2027-12-24 to 2027-12-26'"


class Dated(NamedTuple):
    first_day: int
    last_day: int
    begin: int  # the minute of each of those days
    minutes: int


class Hours(NamedTuple):
    weekly: int = 0  # a bit for each minute of the week, from Monday 00:00
    dated: tuple[Dated, ...] = ()

    def holds(self, wall_minute: int) -> bool:
        if self.weekly >> (wall_minute + _FIRST_DAY * DAY) % WEEK & 1:
            return True
        return any(
            first <= (wall_minute - begin) // DAY <= last and (wall_minute - begin) % DAY < minutes
            for first, last, begin, minutes in self.dated
        )


@lru_cache(maxsize=1024)
def read_hours(periods: tuple[str, ...]) -> Hours:
    """The times at which any of the periods holds. Raises ValueError, with the cause, if one cannot be read."""
    weekly, dated = 0, list[Dated]()
    for period in periods:
        try:
            hours = _read_period(" ".join(period.lower().split()))
        except ValueError as error:
            raise ValueError(f"has {period[:60]!a}, but {error}") from None
        weekly |= hours.weekly
        dated += hours.dated
    return Hours(weekly, tuple(dated))


def write_weekly(weekly: int) -> tuple[str, ...]:
    """Periods that `read_hours` turns back into these minutes of the week."""
    minutes = f"{weekly:0{WEEK}b}"[::-1]
    return tuple(
        f"{name[:3].title()} {write_clock(run.start())}-{write_clock(run.end())}"
        for day, name in enumerate(_DAYS)
        for run in re.finditer("1+", minutes[day * DAY : (day + 1) * DAY])
    )


def read_clock(text: str) -> int:
    """The minute of the day, from 00:00 to 24:00."""
    if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d|24:00", text, re.ASCII):
        raise ValueError(f"{text[:20]!a} is no time of day. Write one from 00:00 to 24:00")
    hour, minute = map(int, text.split(":"))
    return 60 * hour + minute


def write_clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def _read_period(text: str) -> Hours:
    """Hours that end before they begin run on past midnight, and belong to the day on which they begin."""
    parts = _PERIOD.fullmatch(text)
    if not (text and parts):
        raise ValueError(f"that is empty. {_EXAMPLES}")
    begin, end = read_clock(parts["begin"] or "00:00"), read_clock(parts["end"] or "24:00")
    if begin in (end, DAY):
        raise ValueError("those hours have no length. For a whole day, give the day alone")
    minutes = (end - begin) % DAY or DAY
    if dates := _DATES.fullmatch(parts["days"]):
        first, last = _day_number(dates[1]), _day_number(dates[2] or dates[1])
        if last < first:
            raise ValueError("the last date is before the first")
        return Hours(dated=(Dated(first, last, begin, minutes),))
    bits = sum(((1 << minutes) - 1) << (day * DAY + begin) for day in _weekdays(parts["days"]))
    return Hours(bits & ((1 << WEEK) - 1) | bits >> WEEK)


def _weekdays(text: str) -> set[int]:
    if text in ("", "daily"):
        return set(range(7))
    days: set[int] = set()
    for span in text.split(","):
        ends = [_weekday(name) for name in re.split(_DASH, span.strip(), maxsplit=1)]
        days |= {(ends[0] + later) % 7 for later in range((ends[-1] - ends[0]) % 7 + 1)}
    return days


def _weekday(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise ValueError(f"that cannot be read as days and hours. {_EXAMPLES}")


def _day_number(date: str) -> int:
    year, month, day = map(int, date.split("-"))
    if not (year >= 1970 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]):
        raise ValueError(f"there is no {date}")
    return calendar.timegm((year, month, day, 0, 0, 0)) // (60 * DAY)
