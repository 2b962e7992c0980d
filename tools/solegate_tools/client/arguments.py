"""From what a person typed to a command."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from pydantic import ValidationError

from solegate.errors import SolegateError
from solegate.protocol.commands import Command
from solegate.schema import explain
from solegate.site_time import SiteTime
from solegate.times import BadTime, UnknownForm, is_only_a_clock, read_time

C = TypeVar("C", bound=Command[Any])
NIGHT_ENDS = 6  # an end of `02:00`, typed in the evening, is that night's


def build(kind: type[C], **arguments: object) -> C:
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise SolegateError(explain(error, kind, "an argument")) from None


def start_of(text: str) -> datetime | None:
    """When something begins: at a time, at the start of a day, or with `now` at once."""
    return None if text.strip().lower() == "now" else _moment(text, is_end=False)


def end_of(text: str) -> datetime | None:
    """When something ends: at a time, at the end of a day, or `never`."""
    return None if text.strip().lower() == "never" else _moment(text, is_end=True)


def pass_times(valid_from: str | None, until: str | None) -> dict[str, datetime | None]:
    """The arguments for those of a pass's times that were typed. An end of `15:00` or `+3h` follows from the start."""
    times = {} if valid_from is None else {"valid_from": start_of(valid_from)}
    if until is None:
        return times
    if until.strip().lower() == "never":
        return times | {"valid_until": None}
    since = times.get("valid_from") or datetime.now().astimezone()
    end = _moment(until, is_end=True, since=since)
    if is_only_a_clock(until) and end <= since:
        if end.hour >= NIGHT_ENDS:  # to move it to the next day would make a day's pass of a slip
            raise SolegateError(f"{until.strip()} has passed when the pass begins. For another day, give its date too.")
        end = _moment(until, is_end=True, since=since + timedelta(1))
    return times | {"valid_until": end}


def day_meant(text: str, time: SiteTime | None) -> date:
    """A date, `today` or `yesterday`. A site's day can run on past midnight."""
    today = time.day_of(datetime.now().timestamp()) if time else date.today()
    near = {"today": today, "yesterday": today - timedelta(1)}
    with suppress(BadTime):
        if (day := near.get(text.strip().lower()) or read_time(text, is_end=False).date()).year in range(1971, 9000):
            return day
    raise SolegateError(f"{text!a} is not a day. Write it as 2027-03-01, today or yesterday.")


def _moment(text: str, is_end: bool, since: datetime | None = None) -> datetime:
    try:
        return read_time(text, is_end, since or datetime.now().astimezone()).astimezone()
    except UnknownForm:
        cause = "Write it as 15:00, +3h, 2027-03-01 or 2027-03-01 14:30."
    except BadTime as error:
        cause = str(error)
    except (ValueError, OverflowError):
        cause = "It is out of range."
    raise SolegateError(f"{text!a} is not a time. {cause}")
