"""A guest's passes, and the one fact that holds them all.

Release 0.1 knows one pass for each guest. It reads that from the top level of the fact, lets a guest with no such fact
in everywhere, and deletes biometrics once that pass has ended. So the top level always holds a pass that allows
nothing which the list beside it does not, and that ends when the last of them does. If that one has a limit which
0.1 does not know, or the guest is suspended, the top level opens no door.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from solegate.roster.hours import read_hours

FIRST_ID = "1"


class Pass(NamedTuple):
    """A guest's right to enter. A field that is None sets no limit."""

    id: str = FIRST_ID
    from_s: float | None = None
    until_s: float | None = None
    doors: tuple[str, ...] | None = None
    companions: int = 0
    longer: bool = False  # the door stays open longer
    # Release 0.1 knows none of the rest.
    ticket: str | None = None  # whose terms it was given
    zones: tuple[str, ...] | None = None
    hours: tuple[str, ...] | None = None  # weekly, in the site's time
    lasts_s: int | None = None  # from its first entry
    visits: int | None = None
    stay_s: int | None = None  # for each visit
    serial: str | None = None  # under which its use is counted, if it has `lasts_s` or `visits`. An id can come again.

    @property
    def start_s(self) -> float:
        return -math.inf if self.from_s is None else self.from_s

    @property
    def end_s(self) -> float:
        return math.inf if self.until_s is None else self.until_s

    @property
    def logged_as(self) -> str:
        """What the site's log calls it, so that a new ticket under an old id is not taken for the old one."""
        return self.serial or self.id

    @property
    def needs_rules(self) -> bool:
        """Whether it has a limit that only a unit with the site's rules can keep."""
        return any((self.zones, self.hours, self.lasts_s, self.visits, self.stay_s))

    @property
    def needs_the_time(self) -> bool:
        times = (self.from_s, self.until_s, self.hours, self.lasts_s, self.visits, self.stay_s)
        return any(each is not None for each in times)

    def names(self, door: str) -> bool:
        return self.doors is None or door in self.doors

    def opens(self, door: str, zone: str | None = None) -> bool:
        """Whether it is for that door, and for the zone behind it."""
        return self.names(door) and (self.zones is None or zone in self.zones)

    def grants_as_much_as(self, other: "Pass") -> bool:
        """Compare all but the start and the end."""
        lengths = zip(
            (self.lasts_s, self.visits, self.stay_s), (other.lasts_s, other.visits, other.stay_s), strict=True
        )
        return (
            _takes_in(self.doors, other.doors)
            and _takes_in(self.zones, other.zones)
            and self.companions >= other.companions
            and self.longer >= other.longer
            and self.serial in (None, other.serial)
            and all((ours or math.inf) >= (theirs or math.inf) for ours, theirs in lengths)
            and not _minutes_of(other) & ~_minutes_of(self)
        )

    def covers(self, other: "Pass") -> bool:
        return self.start_s <= other.start_s and self.end_s >= other.end_s and self.grants_as_much_as(other)


_TOP_LEVEL = ("from_s", "until_s", "doors", "companions", "longer")
_FIELDS = frozenset(Pass._fields)


def current(passes: Sequence[Pass], now_s: float) -> Pass | None:
    """The pass that best stands for them all: the longest of those that hold, or else the next, or else the last."""
    unspent = [each for each in passes if now_s < each.end_s]
    if unspent:
        return min(unspent, key=lambda each: (max(each.start_s, now_s), -each.end_s))
    return max(passes, key=lambda each: each.end_s, default=None)


def read_passes(value: Mapping[str, Any] | None) -> tuple[Pass, ...]:
    """The passes that this release can read. One with a limit that it does not know opens nothing."""
    if value is None:  # only release 0.1 stores such a guest, and there they may enter anywhere at any time
        return (Pass(),)
    if "passes" not in value:
        return (_read({field: value[field] for field in _TOP_LEVEL}),)
    return tuple(_read(fields) for fields in value["passes"] if _is_readable(fields))


def has_unreadable_pass(value: Mapping[str, Any] | None) -> bool:
    return value is not None and not all(map(_is_readable, value.get("passes", ())))


def write_passes(passes: Sequence[Pass]) -> dict[str, Any]:
    top = _fields(_last_stretch(passes))
    listed = [{name: value for name, value in _fields(each).items() if _is_said(name, value)} for each in passes]
    return {field: top[field] for field in _TOP_LEVEL} | {"passes": listed}


def shut_to_release_one(value: Mapping[str, Any]) -> dict[str, Any]:
    """The fact of a guest who is suspended, which release 0.1 does not know of. The list stays as it is."""
    return {**value, "doors": [], "shut": True}


def is_shut(value: Mapping[str, Any] | None) -> bool:
    return bool(value and value.get("shut"))


def _last_stretch(passes: Sequence[Pass]) -> Pass:
    """The pass that ends last, begun earlier for as long as other passes allow the same without a gap."""
    if not passes:
        return Pass(doors=())
    last, *earlier = sorted(passes, key=lambda each: (each.end_s, not each.needs_rules), reverse=True)
    if last.needs_rules:
        return Pass(until_s=last.until_s, doors=())
    for other in earlier:
        if other.start_s < last.start_s <= other.end_s and other.grants_as_much_as(last):
            last = last._replace(from_s=other.from_s)
    return last


def _read(fields: Mapping[str, Any]) -> Pass:
    typed: dict[str, Any] = {name: tuple(value) if type(value) is list else value for name, value in fields.items()}
    return Pass(**typed)


def _is_readable(fields: Mapping[str, Any]) -> bool:
    try:
        return fields.keys() <= _FIELDS and not ("hours" in fields and read_hours(tuple(fields["hours"])).dated)
    except ValueError:
        return False


def _takes_in(ours: tuple[str, ...] | None, theirs: tuple[str, ...] | None) -> bool:
    return ours is None or (theirs is not None and set(theirs) <= set(ours))


def _minutes_of(allowed: Pass) -> int:
    return read_hours(allowed.hours or ("daily",)).weekly


def _fields(allowed: Pass) -> dict[str, Any]:
    return {name: list(value) if type(value) is tuple else value for name, value in allowed._asdict().items()}


def _is_said(name: str, value: object) -> bool:
    return bool(value != Pass._field_defaults[name])
