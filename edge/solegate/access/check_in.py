"""Every rule for a guest who is known and wants to come in. `check_in` answers with a reason, or with a grant."""

import math
from dataclasses import dataclass

from solegate.access.passes import HeldPass, Now, cheapest, why_none_holds
from solegate.access.premises import Premises
from solegate.access.presence import Visit, threshold
from solegate.access.reasons import Reason
from solegate.roster.guest import Guest
from solegate.roster.hours import read_hours
from solegate.roster.layout import Join
from solegate.roster.rules import OUTSIDE, STAFF, Zone

SOONEST_RETURN_S = 300  # nobody leaves by another door and is back sooner than this


@dataclass(frozen=True)
class Grant:
    held: HeldPass  # on which they come in
    companions: int  # who may still follow
    longer: bool
    begins_visit: bool
    is_second_entry: bool
    resumes: bool

    @property
    def spends_a_visit(self) -> bool:
        return bool(self.held.terms.visits) and self.held.taken_s is None


@dataclass(frozen=True)
class Arrival:
    """A guest at a door. One who `resumes` was let in a moment ago, and has only stepped back."""

    guest: Guest
    door: str
    now: Now
    premises: Premises
    resumes: bool = False

    @property
    def join(self) -> Join | None:
        return self.premises.layout.joins.get(self.door)

    @property
    def zone(self) -> str | None:
        return join.enters if (join := self.join) else None


def check_in(arrival: Arrival) -> Grant | Reason:
    if arrival.guest.is_suspended:
        return Reason.SUSPENDED
    visit, is_second_entry = _visit_under_way(arrival)
    taken = _passes_taken(arrival, visit)
    passes = _held_passes(arrival, taken)
    holding = [
        held for held in passes if held.terms.opens(arrival.door, arrival.zone) and not held.why_not(arrival.now)
    ]
    if not holding:
        return why_none_holds(passes, arrival.door, arrival.zone, arrival.now)
    chosen = cheapest(holding)
    in_use = [chosen.terms, *(held.terms for held in holding if held.is_free)]
    companions = max(0, max(each.companions for each in in_use) - _companions_so_far(arrival, visit, is_second_entry))
    if zone := _zone_that_limits(arrival):
        room = _room(arrival, zone, visit if is_second_entry or arrival.resumes else None)
        if reason := _why_zone_refuses(arrival, zone, is_second_entry, room):
            return reason
        companions = companions if room is None else min(companions, room - 1)
    longer = companions > 0 or any(each.longer for each in in_use)
    grant = Grant(chosen, companions, longer, visit is None and not taken, is_second_entry, arrival.resumes)
    held_at = arrival.premises.presence.holding_door(arrival.guest.key, arrival.now.unix_s)
    return Reason.RELEASE_PENDING if grant.spends_a_visit and held_at not in (None, arrival.door) else grant


def _visit_under_way(arrival: Arrival) -> tuple[Visit | None, bool]:
    """The guest's visit, unless this entry begins one, and whether the log has them beyond the door already."""
    premises, join = arrival.premises, arrival.join
    visit = premises.presence.visits.get(arrival.guest.key)
    if visit is None or arrival.resumes:
        return visit, False
    if join is None:
        return None if visit.zone == OUTSIDE else visit, False
    if visit.zone is None or visit.zone == OUTSIDE:  # at an inner door, they have not left after all
        return None if join.leaves == OUTSIDE else visit, False
    if join.leaves != OUTSIDE and visit.zone not in premises.layout.within(join.enters):
        return visit, False
    could_be_back = arrival.now.unix_s - visit.since_s > SOONEST_RETURN_S
    if could_be_back and (premises.is_unheard(join.enters) or premises.is_unheard(visit.zone)):
        return None if join.leaves == OUTSIDE else visit, False
    is_back = could_be_back and join.leaves == OUTSIDE and premises.presence.may_have_left(visit)
    return None if is_back else visit, True


def _passes_taken(arrival: Arrival, visit: Visit | None) -> dict[str, float]:
    """The passes that have been used on this visit, and when each was first."""
    join, taken = arrival.join, visit.passes if visit else {}
    stays_s = {each.logged_as: each.stay_s or math.inf for each in arrival.guest.passes}
    running = {id: at_s for id, at_s in taken.items() if arrival.now.unix_s < at_s + stays_s.get(id, math.inf)}
    if join is None or join.leaves == OUTSIDE:  # here a guest whose stay is over has come back for another
        return running
    if (visit is None or running != taken) and arrival.premises.is_unheard(join.leaves):  # and here they may have
        return _presumed_taken(arrival, join.leaves) | running
    return taken


def _presumed_taken(arrival: Arrival, zone: str) -> dict[str, float]:
    """The pass on which a guest must have entered the zone in which they stand, by a door that we cannot hear."""
    premises, now = arrival.premises, arrival.now
    today = {
        held.terms.logged_as: now.unix_s for held in _held_passes(arrival, {}) if held.use.last_s >= premises.closed_s
    }
    passes = _held_passes(arrival, today)
    holding = [held for held in passes if premises.lets_into(held.terms, zone) and not held.why_not(now)]
    return {cheapest(holding).terms.logged_as: now.unix_s} if holding else {}


def _held_passes(arrival: Arrival, taken: dict[str, float]) -> list[HeldPass]:
    guest, use_of = arrival.guest, arrival.premises.use_of
    return [HeldPass(each, use_of(guest.key, each), taken.get(each.logged_as)) for each in guest.passes]


def _companions_so_far(arrival: Arrival, visit: Visit | None, is_second_entry: bool) -> int:
    """How many of the guest's companions have come in already.

    They may enter the site once a visit, and an inner zone each time that their guest does.
    """
    leaves = arrival.join.leaves if arrival.join else None
    if visit is None or not (leaves in (None, OUTSIDE) or is_second_entry or arrival.resumes):
        return 0
    return visit.companions[threshold(leaves, arrival.zone, arrival.door)]


def _zone_that_limits(arrival: Arrival) -> Zone | None:
    rules = arrival.premises.rules
    return rules.zones.get(arrival.zone or "") if rules and STAFF not in arrival.guest.groups else None


def _room(arrival: Arrival, zone: Zone, visit: Visit | None) -> int | None:
    """The places that are free under the cap. A guest whom the zone counts already does not take a second."""
    if zone.cap is None or arrival.zone is None:
        return None
    premises = arrival.premises
    is_within = visit is not None and visit.zone in premises.layout.within(arrival.zone)
    is_counted = visit is not None and is_within and not premises.presence.may_have_left(visit)
    return zone.cap - premises.people_in(arrival.zone, arrival.now.unix_s) + is_counted


def _why_zone_refuses(arrival: Arrival, zone: Zone, is_second_entry: bool, room: int | None) -> Reason | None:
    minute, groups = arrival.now.wall_minute, arrival.guest.groups
    kept_from_them = [periods for group, periods in zone.kept_for.items() if group not in groups]
    if zone.closed or kept_from_them:
        if minute is None or not arrival.now.is_known:
            return Reason.NO_CLOCK
        if read_hours(zone.closed).holds(minute):
            return Reason.ZONE_CLOSED
        if any(read_hours(periods).holds(minute) for periods in kept_from_them):
            return Reason.ZONE_RESERVED
    if is_second_entry and zone.second_entry == "refuse":
        return Reason.ALREADY_INSIDE
    return Reason.ZONE_FULL if room is not None and room < 1 else None
