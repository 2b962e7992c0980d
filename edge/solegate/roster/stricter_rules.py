"""Which rules hold when they were set at units that were apart."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from solegate.roster.layout import Layout
from solegate.roster.rules import DoorZones, SiteRules, Zone, read_rules


def stricter_rules(values: Sequence[Any]) -> Any:
    """Rules with every limit of each. Of two time zones or closing times, the later version's holds.

    Rules that cannot be read keep the doors shut, and so are the strictest of all.
    """
    read = [read_rules(value) for value in values]
    if None in read:
        return values[read.index(None)]
    return reduce(_both, filter(None, read)).to_fact()


def _both(earlier: SiteRules, later: SiteRules) -> SiteRules:
    zones = earlier.zones | later.zones
    zones |= {name: _zone(zone, later.zones[name]) for name, zone in earlier.zones.items() if name in later.zones}
    # A ticket with two sets of terms is not sold until someone has said which is meant.
    tickets = {
        name: ticket
        for name, ticket in (earlier.tickets | later.tickets).items()
        if earlier.tickets.get(name, ticket) == ticket
    }
    joined = {"groups": _union(earlier.groups, later.groups), "doors": _doors(earlier, later)}
    return later.model_copy(update=joined | {"zones": zones, "tickets": tickets})


def _zone(one: Zone, other: Zone) -> Zone:
    groups = sorted({*one.kept_for, *other.kept_for})
    return Zone(
        cap=min(filter(None, (one.cap, other.cap)), default=None),
        closed=_union(one.closed, other.closed),
        kept_for={group: _union(one.kept_for.get(group, ()), other.kept_for.get(group, ())) for group in groups},
        second_entry="refuse" if "refuse" in (one.second_entry, other.second_entry) else "event",
    )


def _doors(earlier: SiteRules, later: SiteRules) -> dict[str, DoorZones]:
    """Merge the doors. A way out opens for anyone, so a door stays an entrance unless both sides made it one."""
    before, after = Layout(earlier.doors).joins, Layout(later.doors).joins
    opened = [door for door in before.keys() & after.keys() if after[door].is_way_out and not before[door].is_way_out]
    return earlier.doors | later.doors | {door: earlier.doors[door] for door in opened}


def _union(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*one, *other)))
