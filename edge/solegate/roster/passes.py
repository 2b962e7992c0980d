"""A guest's passes, and the one fact that holds them all.

Release 0.1 knows one pass for each guest. It reads that from the top level of the fact, lets a guest with no such fact
in everywhere, and deletes biometrics once that pass has ended. So the top level always holds a pass that allows
nothing which the list beside it does not, and that ends when the last of them does.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

FIRST_ID = "1"


class Pass(NamedTuple):
    """What is None is not limited."""

    id: str = FIRST_ID
    from_s: float | None = None
    until_s: float | None = None
    doors: tuple[str, ...] | None = None
    companions: int = 0
    longer: bool = False  # the door stays open longer

    @property
    def start_s(self) -> float:
        return -math.inf if self.from_s is None else self.from_s

    @property
    def end_s(self) -> float:
        return math.inf if self.until_s is None else self.until_s

    def opens(self, door: str) -> bool:
        return self.doors is None or door in self.doors

    def grants_as_much_as(self, other: "Pass") -> bool:
        """Compare the doors, the companions and the longer opening, whatever the times."""
        has_its_doors = self.doors is None or (other.doors is not None and set(other.doors) <= set(self.doors))
        return has_its_doors and self.companions >= other.companions and self.longer >= other.longer

    def covers(self, other: "Pass") -> bool:
        return self.start_s <= other.start_s and self.end_s >= other.end_s and self.grants_as_much_as(other)


_TOP_LEVEL = Pass._fields[1:]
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
    return tuple(_read(fields) for fields in value["passes"] if fields.keys() <= _FIELDS)


def has_unreadable_pass(value: Mapping[str, Any] | None) -> bool:
    return value is not None and any(fields.keys() - _FIELDS for fields in value.get("passes", ()))


def write_passes(passes: Sequence[Pass]) -> dict[str, Any]:
    top = _fields(_last_stretch(passes))
    listed = [{name: value for name, value in _fields(each).items() if _is_said(name, value)} for each in passes]
    return {field: top[field] for field in _TOP_LEVEL} | {"passes": listed}


def _last_stretch(passes: Sequence[Pass]) -> Pass:
    """The pass that ends last, begun earlier for as long as other passes allow the same without a gap."""
    if not passes:
        return Pass(doors=())
    last, *earlier = sorted(passes, key=lambda each: each.end_s, reverse=True)
    for other in earlier:
        if other.start_s < last.start_s <= other.end_s and other.grants_as_much_as(last):
            last = last._replace(from_s=other.from_s)
    return last


def _read(fields: Mapping[str, Any]) -> Pass:
    read = Pass(**fields)
    return read if read.doors is None else read._replace(doors=tuple(read.doors))


def _fields(allowed: Pass) -> dict[str, Any]:
    return allowed._asdict() | {"doors": None if allowed.doors is None else list(allowed.doors)}


def _is_said(name: str, value: object) -> bool:
    return bool(value != Pass._field_defaults[name])
