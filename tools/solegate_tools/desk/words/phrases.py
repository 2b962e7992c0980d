"""Times, lists and counts within a sentence."""

from collections.abc import Iterable
from datetime import date, datetime


def when(time: str | float, seconds: bool = False) -> str:
    """Format a moment in the site's time, without the date if it is today."""
    moment = (datetime.fromisoformat(time) if isinstance(time, str) else datetime.fromtimestamp(time)).astimezone()
    clock = f"{moment:%H:%M:%S}" if seconds else f"{moment:%H:%M}"
    return clock if moment.date() == date.today() else f"{moment.day} {moment:%b %Y}, {clock}"


def listed(words: Iterable[str]) -> str:
    *others, last = list(words) or [""]
    return f"{', '.join(others)} and {last}" if others else last
