"""A site's rules: its time zone, zones, doors and tickets. They are one fact of the site's own record."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from solegate.roster.durations import read_duration_s, read_validity, write_duration
from solegate.roster.hours import DAY, read_clock, read_hours, write_clock
from solegate.schema import ANY_CASE, Label, Strict

OUTSIDE = "outside"  # what lies beyond the site's outer doors. It is no zone.
STAFF = "staff"  # the one group that every site has


def _as_tuple(value: object) -> object:
    return (value,) if isinstance(value, str) else value


def _readable(periods: tuple[str, ...]) -> tuple[str, ...]:
    read_hours(periods)
    return periods


def _weekly(periods: tuple[str, ...]) -> tuple[str, ...]:
    hours = read_hours(periods)
    if hours.dated or not hours.weekly:
        raise ValueError("must be weekly hours, with no dates. For any time, leave it out")
    return periods


def _some_zones(zones: tuple[str, ...]) -> tuple[str, ...]:
    if not zones:
        raise ValueError("names no zone. For every zone, leave it out")
    return tuple(sorted(set(zones)))


def _valid_for(text: str) -> str:
    read_validity(text)
    return text


def _time_of_day(text: str) -> str:
    try:
        return write_clock(read_clock(text.strip()) % DAY)
    except ValueError:
        raise ValueError("is no time of day. Write it as 23:30") from None


def _on_one_line(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must be printable text on one line")
    return unicodedata.normalize("NFC", name)


Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=63)]
TicketName = Annotated[Short, AfterValidator(_on_one_line)]
Labels = Annotated[tuple[Label, ...], BeforeValidator(_as_tuple)]
Periods = Annotated[tuple[Short, ...], BeforeValidator(_as_tuple), AfterValidator(_readable)]
WeeklyHours = Annotated[Periods, AfterValidator(_weekly), Field(max_length=50)]
ZoneNames = Annotated[Labels, AfterValidator(_some_zones)]
Duration = Annotated[Short, AfterValidator(lambda text: write_duration(read_duration_s(text)))]


class Limits(Strict):
    """What a ticket and a pass can limit besides dates and doors. What is null is not limited."""

    lasts: Duration | None = Field(None, description="From the first entry, such as 3h or 30d.")
    visits: int | None = Field(None, ge=1, le=10_000)
    stay: Duration | None = Field(None, description="For each visit.")
    hours: WeeklyHours | None = Field(None, description="In the site's time, such as Mon-Fri 22:00-02:00.")
    zones: ZoneNames | None = None


class Ticket(Limits):
    """What a site sells. A pass takes a copy of the terms, so a change here changes no pass that was sold."""

    valid_for: Annotated[Short, AfterValidator(_valid_for)] | None = Field(
        None, description="From its first day: such as 1 day, 3 months, 1 year, or unlimited."
    )
    companions: int = Field(0, ge=0, le=100)
    longer: bool = False


class Zone(Strict):
    cap: int | None = Field(None, ge=1, description="People, with those in zones that are reached only through it.")
    closed: Periods = Field((), description="Weekly hours, or dates.")
    kept_for: dict[Label, Periods] = Field({}, description="When only the guests of a group may enter.")
    second_entry: Annotated[Literal["event", "refuse"], ANY_CASE] = "event"


class DoorZones(Strict):
    """Someone who walks forwards over the door's mat, or taps its reader, leaves one zone and enters the other."""

    leaves: Label
    enters: Label


class SiteRules(Strict):
    time_zone: Short = Field(description="Such as Europe/Berlin.")
    closing_time: Annotated[Short, AfterValidator(_time_of_day)] = Field(
        "04:00", description="When everyone has gone. The count is cleared, and every visit ends."
    )
    groups: Labels = Field((), description="Besides staff.")
    zones: dict[Label, Zone] = Field({})
    doors: dict[Label, DoorZones] = Field({}, description="By the name of their unit.")
    tickets: dict[TicketName, Ticket] = Field({})

    def to_fact(self) -> dict[str, Any]:
        """Only what was said, so that a release which lacks a setting can read rules that do not use it."""
        return self.model_dump(mode="json", exclude_defaults=True)


def read_rules(value: Any) -> SiteRules | None:
    """The rules in a fact, or None if they hold something that this release does not know."""
    try:
        return SiteRules.model_validate(value)
    except ValueError:
        return None


def read_doors(value: Any) -> dict[str, DoorZones]:
    """The doors alone, so that a way out is still known as one when the rest cannot be read."""
    try:
        doors = value["doors"].items()
        return {door: DoorZones(leaves=zones["leaves"], enters=zones["enters"]) for door, zones in doors}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
