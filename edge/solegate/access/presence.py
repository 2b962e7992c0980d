"""Who is where, and how many: the log's entries since closing time, taken in order.

A mat sees nearly everyone who crosses it, but does not know them all. So people are counted by what crosses the
doors, and names are kept beside that count. A name can stay behind when its guest has left unrecognised.
"""

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from solegate.access.passages import Correction, Entry, Hold, Overstay, Passage
from solegate.roster.rules import OUTSIDE


@dataclass
class Visit:
    """A guest's latest visit."""

    began_s: float
    zone: str | None  # None if they have passed only doors that join no zones
    since_s: float
    passes: dict[str, float] = field(default_factory=dict)  # by `logged_as`: when each was first used on it
    companions: Counter[str] = field(default_factory=Counter)  # who have followed them, by `threshold`
    reported_s: dict[str, float] = field(default_factory=dict)  # by zone: up to when an overstay has been reported


@dataclass
class Tally:
    """The people in one zone, without those in the zones within it."""

    people: int = 0
    give_or_take: int = 0  # since the last correction
    unnamed_in: int = 0  # who came with no name, and have not since turned out to be a guest
    unnamed_out: int = 0
    last_unnamed_out_s: float = -math.inf
    corrected_s: float | None = None


def threshold(leaves: str | None, enters: str | None, door: str) -> str:
    """What companions cross only once: into the site, into an inner zone, or a door that joins no zones."""
    return OUTSIDE if leaves == OUTSIDE else enters or f"door {door}"


class Presence:
    def __init__(self) -> None:
        self.visits: dict[str, Visit] = {}
        self.inside: dict[str, Visit] = {}
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._arrivals_s: defaultdict[tuple[str, str], list[float]] = defaultdict(list)  # by the zones left and entered
        self._holds: dict[str, tuple[str, float]] = {}  # by guest: a door, and until when

    def holding_door(self, guest: str, now_s: float) -> str | None:
        """The door that is released for the guest, and would spend one of their visits."""
        door, until_s = self._holds.get(guest, (None, -math.inf))
        return door if now_s < until_s else None

    def people_in(self, zones: Iterable[str]) -> int:
        return sum(self.tallies[zone].people for zone in zones if zone != OUTSIDE)

    def arrivals(self, zones: frozenset[str], from_s: float, until_s: float) -> int:
        """How many came into these zones from elsewhere, in that time."""
        ways_in = (
            times for (left, entered), times in self._arrivals_s.items() if entered in zones and left not in zones
        )
        return sum(bisect_left(times_s, until_s) - bisect_left(times_s, from_s) for times_s in ways_in)

    def may_have_left(self, visit: Visit) -> bool:
        """Whether someone has left the guest's zone unrecognised since they came."""
        tally = self.tallies[visit.zone or OUTSIDE]
        return tally.unnamed_out > 0 and tally.last_unnamed_out_s >= visit.since_s

    def counted_in(self, guest: str) -> str | None:
        """The zone whose count has the guest in it. None if it has more names than people, for they may have gone."""
        zone = visit.zone if (visit := self.inside.get(guest)) else None
        return zone if zone and self.tallies[zone].people >= self._names_in(zone) else None

    def apply(self, entry: Entry) -> None:
        match entry.what:
            case Passage() as passage:
                self._count(passage, entry)
                if entry.guest:
                    self._follow(entry.guest, passage, entry)
                    if passage.admitted:
                        self._holds.pop(entry.guest, None)
            case Hold(0) if entry.guest:
                self._holds.pop(entry.guest, None)
            case Hold(longest_s) if entry.guest:
                self._holds[entry.guest] = entry.unit, entry.time_s + longest_s
            case Overstay(zone, _, left_s) if visit := self.visits.get(entry.guest or ""):
                visit.reported_s[zone] = max(visit.reported_s.get(zone, -math.inf), left_s or entry.time_s)
            case Correction(zone, None) if entry.guest:
                self._place(entry.guest, zone, entry.time_s)
            case Correction(zone, None, str(counted_in)):
                self._move(counted_in, zone, 1, False, entry.time_s)
            case Correction(zone, int(people)):
                self._recount(zone, people, entry.time_s)

    def _count(self, passage: Passage, entry: Entry) -> None:
        leaves, enters, people = passage.leaves, passage.enters, passage.people
        if leaves is None or enters is None:
            return
        self._doubt(passage.unsure, leaves, enters)
        if entry.guest and not passage.are_companions:
            origin = self._origin(entry.guest, leaves)
            self._move(origin, enters, 1, passage.is_leaving, entry.time_s)
        elif not passage.is_second_entry:  # that of a guest who has been erased since, and who is counted already
            self._move(leaves, enters, people, passage.is_leaving, entry.time_s)
            self.tallies[enters].unnamed_in += people
            self.tallies[leaves].unnamed_out += people
            if people:
                self.tallies[leaves].last_unnamed_out_s = entry.time_s

    def _origin(self, guest: str, seen_in: str) -> str:
        """The zone that counts a guest who is seen in another than the log says.

        If someone has gone that way unrecognised, it was they, and the count is right. If not, a door has missed them.
        """
        visit = self.inside.get(guest)
        logged_in = visit.zone if visit and visit.zone else OUTSIDE
        if logged_in == seen_in:
            return seen_in
        went_out = visit is None or self.may_have_left(visit)
        if went_out and (seen_in == OUTSIDE or self.tallies[seen_in].unnamed_in > 0):
            self.tallies[logged_in].unnamed_out -= 1
            self.tallies[seen_in].unnamed_in -= 1
            return seen_in
        self._doubt(1, logged_in, seen_in)
        return logged_in

    def _move(self, leaves: str, enters: str, people: int, is_leaving: bool, at_s: float) -> None:
        counted = people if leaves == OUTSIDE else min(people, self.tallies[leaves].people)
        self.tallies[leaves].people -= counted
        self._doubt(people - counted, leaves)
        # Whoever comes out of a zone that seemed empty was never seen to go in, and so is still counted before it.
        arriving = counted if is_leaving else people
        self.tallies[enters].people += arriving
        for _ in range(arriving):
            insort(self._arrivals_s[leaves, enters], at_s)

    def _follow(self, guest: str, passage: Passage, entry: Entry) -> None:
        visit, crossed = self.visits.get(guest), threshold(passage.leaves, passage.enters, entry.unit)
        if passage.are_companions:
            if visit and not passage.is_leaving:
                visit.companions[crossed] += passage.people
            return
        comes_from_outside = passage.leaves in (OUTSIDE, None) and not passage.resumes
        if visit is None or passage.begins_visit or (visit.zone == OUTSIDE and comes_from_outside):
            visit = self.visits[guest] = Visit(entry.time_s, None, entry.time_s)
        if entry.pass_id and (passage.takes_pass or entry.pass_id not in visit.passes):
            visit.passes[entry.pass_id] = entry.time_s
        if crossed == passage.enters and passage.admitted and not (passage.is_second_entry or passage.resumes):
            visit.companions[crossed] = 0
        self._locate(guest, visit, passage.enters or visit.zone, entry.time_s)

    def _place(self, guest: str, zone: str, at_s: float) -> None:
        """Move a name. The count changes only where it would otherwise be at odds with the names."""
        visit = self.inside.get(guest)
        logged_in = visit.zone if visit and visit.zone else OUTSIDE
        if logged_in == zone:
            return
        if self.counted_in(guest):
            self.tallies[logged_in].people -= 1
            self.tallies[zone].people += 1
        else:
            self.tallies[logged_in].unnamed_out -= 1
            self.tallies[zone].people = max(self.tallies[zone].people, self._names_in(zone) + 1)
        self._locate(guest, self.visits.setdefault(guest, Visit(at_s, None, at_s)), zone, at_s)

    def _names_in(self, zone: str) -> int:
        return sum(visit.zone == zone for visit in self.inside.values())

    def _recount(self, zone: str, people: int, at_s: float) -> None:
        named = [guest for guest, visit in self.inside.items() if visit.zone == zone]
        for guest in named if people == 0 else ():
            self._locate(guest, self.inside[guest], OUTSIDE, at_s)
        surplus = people - len(named) if people else 0
        self.tallies[zone] = Tally(people, 0, max(surplus, 0), max(-surplus, 0), at_s, at_s)

    def _locate(self, guest: str, visit: Visit, zone: str | None, at_s: float) -> None:
        visit.zone, visit.since_s = zone, at_s
        if zone in (None, OUTSIDE):
            self.inside.pop(guest, None)
        else:
            self.inside[guest] = visit

    def _doubt(self, people: int, *zones: str) -> None:
        for zone in zones:
            self.tallies[zone].give_or_take += people
