"""Which passes hold when a guest's were changed at units that were apart: only what both sides allow."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from solegate.roster.hours import read_hours, write_weekly
from solegate.roster.passes import Pass, is_shut, read_passes, shut_to_release_one, write_passes


def narrower(values: Sequence[Any]) -> Any:
    both = write_passes(reduce(_allowed_by_both, map(read_passes, values)))
    return shut_to_release_one(both) if any(map(is_shut, values)) else both


def _allowed_by_both(ours: Sequence[Pass], theirs: Sequence[Pass]) -> tuple[Pass, ...]:
    kept: list[Pass] = []
    for overlap in filter(None, (_overlap(one, other) for one in ours for other in theirs)):
        if not any(each.covers(overlap) for each in kept):
            kept = [*(each for each in kept if not overlap.covers(each)), overlap]
    ids = [each.id for each in kept]
    return tuple(each._replace(id=f"{each.id}.{n}") if each.id in ids[:n] else each for n, each in enumerate(kept))


def _overlap(one: Pass, other: Pass) -> Pass | None:
    """The pass that allows what both do, if there is one. No one count can stand for those of two different cards."""
    later, sooner = max(one, other, key=lambda each: each.start_s), min(one, other, key=lambda each: each.end_s)
    doors, zones, hours = _shared(one.doors, other.doors), _shared(one.zones, other.zones), _shared_hours(one, other)
    serials = {one.serial, other.serial} - {None}
    if sooner.end_s <= later.start_s or () in (doors, zones, hours) or len(serials) > 1:
        return None
    named = other if other.serial and not one.serial else one
    return named._replace(
        from_s=later.from_s,
        until_s=sooner.until_s,
        doors=doors,
        companions=min(one.companions, other.companions),
        longer=one.longer and other.longer,
        zones=zones,
        hours=hours,
        lasts_s=_least(one.lasts_s, other.lasts_s),
        visits=_least(one.visits, other.visits),
        stay_s=_least(one.stay_s, other.stay_s),
    )


def _shared(one: tuple[str, ...] | None, other: tuple[str, ...] | None) -> tuple[str, ...] | None:
    if one is None or other is None:
        return other if one is None else one
    return tuple(name for name in one if name in other)


def _shared_hours(one: Pass, other: Pass) -> tuple[str, ...] | None:
    if one.hours is None or other.hours is None or one.hours == other.hours:
        return one.hours or other.hours
    return write_weekly(read_hours(one.hours).weekly & read_hours(other.hours).weekly)


def _least(one: int | None, other: int | None) -> int | None:
    return min(filter(None, (one, other)), default=None)
