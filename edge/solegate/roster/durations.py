"""Lengths of time as people write them: "3h" for how long a pass lasts, and "1 year" for how long it can be used."""

import re
from typing import NamedTuple

_UNITS_S = {"d": 86400, "h": 3600, "m": 60}
_DURATION = re.compile(
    r"(?:(?P<d>\d{1,4}) ?d(?:ays?)?)? ?(?:(?P<h>\d{1,5}) ?h(?:ours?)?)? ?(?:(?P<m>\d{1,6}) ?m(?:in|inutes?)?)?",
    re.ASCII,
)
_VALIDITY = re.compile(r"([1-9]\d{0,2}) ?(day|week|month|year)s?", re.ASCII)
UNLIMITED = "unlimited"


class Validity(NamedTuple):
    """So much of the calendar."""

    days: int = 0
    months: int = 0


def read_duration_s(text: str) -> int:
    parts = _DURATION.fullmatch(" ".join(text.lower().split()))
    seconds = sum(int(parts[unit] or 0) * unit_s for unit, unit_s in _UNITS_S.items()) if parts else 0
    if not seconds:
        raise ValueError("is no length of time. Write it as 90m, 3h, 2h30m or 30d")
    return seconds


def write_duration(seconds: int) -> str:
    counts = {"d": seconds // 86400, "h": seconds // 3600 % 24, "m": seconds // 60 % 60}
    return "".join(f"{count}{unit}" for unit, count in counts.items() if count)


def read_validity(text: str) -> Validity | None:
    """The days or months, or None if it is unlimited."""
    text = " ".join(text.lower().split())
    if text == UNLIMITED:
        return None
    if not (parts := _VALIDITY.fullmatch(text)):
        raise ValueError(f"cannot be read. Write it as '1 day', '2 weeks', '3 months', '1 year' or '{UNLIMITED}'")
    count = int(parts[1])
    return {
        "day": Validity(days=count),
        "week": Validity(days=7 * count),
        "month": Validity(months=count),
        "year": Validity(months=12 * count),
    }[parts[2]]
