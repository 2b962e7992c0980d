"""From what a person typed to a command."""

from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from pydantic import ValidationError

from solegate.errors import SolegateError
from solegate.protocol.commands import Command
from solegate.schema import explain
from solegate.site_time import SiteTime

C = TypeVar("C", bound=Command[Any])


def build(kind: type[C], **arguments: object) -> C:
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise SolegateError(explain(error, kind, "an argument")) from None


def start_of(text: str) -> datetime | None:
    """When a pass begins: at a time, at the start of a day, or with `now` at once."""
    return None if text.strip().lower() == "now" else _moment(text, days_on=0)


def end_of(text: str) -> datetime | None:
    """When a pass ends: at a time, at the end of a day, or `never`."""
    return None if text.strip().lower() == "never" else _moment(text, days_on=1)


def day_meant(text: str, time: SiteTime | None) -> date:
    """A date, `today` or `yesterday`. A site's day can run on past midnight."""
    today = time.day_of(datetime.now().timestamp()) if time else date.today()
    try:
        near = {"today": today, "yesterday": today - timedelta(1)}
        if (day := near.get(text.strip().lower()) or date.fromisoformat(text.strip())).year in range(1971, 9000):
            return day
    except ValueError:
        pass
    raise SolegateError(f"{text!a} is not a day. Write it as 2027-03-01, today or yesterday.")


def _moment(text: str, days_on: int) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
        is_date = len(text.strip()) <= len("2027-03-01")
        return (moment + timedelta(days_on) if is_date else moment).astimezone()
    except (ValueError, OverflowError):
        raise SolegateError(f"{text!a} is not a time. Write it as 2027-03-01, or as '2027-03-01 14:30'.") from None
