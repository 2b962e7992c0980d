"""The time in a cell."""

from functools import lru_cache
from zoneinfo import ZoneInfo

from solegate.errors import SolegateError
from solegate.times import AmbiguousDate, BadTime, DateOrder, read_time


@lru_cache(maxsize=4096)  # an export has few different dates
def read_moment(cell: str, zone: ZoneInfo | None, order: DateOrder | None, is_end: bool) -> float:
    """The time in seconds. A date alone includes that whole day."""
    try:
        moment = read_time(cell, is_end, order=order)
    except AmbiguousDate:
        raise BadTime(f"{cell} can be read in more than one way. Say --date-order dmy or --date-order mdy.") from None
    except BadTime as error:
        raise BadTime(f"{error} Check --date-order too." if order else error) from None
    if not 1971 <= moment.year < 8999:
        raise BadTime("A pass must lie between the years 1971 and 8999. For one with no end, write never.")
    if moment.tzinfo is None and zone is None:
        raise SolegateError("The file's dates name no time zone. Give one, as in --time-zone Europe/Berlin.")
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
