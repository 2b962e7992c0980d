"""What follows from the zones that each door joins: which zones lie within which, and which doors are ways out."""

from collections.abc import Mapping
from typing import NamedTuple

from solegate.roster.rules import OUTSIDE, DoorZones


class Join(NamedTuple):
    leaves: str
    enters: str
    is_way_out: bool  # it leads outside, or back to a zone through which everyone must have come


class Layout:
    def __init__(self, doors: Mapping[str, DoorZones]) -> None:
        self._doors = doors
        self.reachable = self._reach(without=None)
        self._within = {zone: frozenset(self.reachable - self._reach(without=zone)) for zone in self.reachable}
        self.joins = {
            door: Join(each.leaves, each.enters, each.enters == OUTSIDE or each.leaves in self.within(each.enters))
            for door, each in doors.items()
        }

    def within(self, zone: str) -> frozenset[str]:
        """The zone, and those that are reached only through it."""
        return self._within.get(zone) or frozenset({zone})

    def doors_into(self, zone: str) -> list[str]:
        return [door for door, join in self.joins.items() if join.enters == zone and not join.is_way_out]

    def doors_around(self, zone: str) -> list[str]:
        """Every door by which someone can get out of a zone and the zones within it."""
        inner = self.within(zone)
        return [door for door, join in self.joins.items() if (join.leaves in inner) != (join.enters in inner)]

    def _reach(self, without: str | None) -> set[str]:
        """The zones that can be reached from outside without passing through the given zone."""
        reached: set[str] = set()
        newest = {OUTSIDE} - {without}
        while newest:
            reached |= newest
            newest = {door.enters for door in self._doors.values() if door.leaves in newest} - reached - {without}
        return reached
