"""By how much a guest who leaves has stayed too long."""

import math

from solegate.access.passages import Overstay
from solegate.access.passes import HeldPass
from solegate.access.premises import Premises
from solegate.access.presence import Visit
from solegate.roster.guest import Guest
from solegate.roster.hours import read_hours
from solegate.roster.rules import OUTSIDE


def overstay(guest: Guest, visit: Visit, leaves: str, enters: str, at_s: float, premises: Premises) -> Overstay | None:
    """The whole minutes since the last of their passes for the zone held, less those that have been reported.

    A guest whose time is over in the next zone too is charged once, when they leave that.
    """
    minutes = _minutes_over(guest, visit, leaves, at_s, premises)
    if minutes and leaves in visit.reported_s:  # they turned back at the door
        due_s = _due_s(guest, visit, leaves, at_s, premises)
        minutes -= max(0, int((visit.reported_s[leaves] - due_s) // 60))
    if minutes > 0 and (enters == OUTSIDE or not _minutes_over(guest, visit, enters, at_s, premises)):
        return Overstay(leaves, minutes, at_s)
    return None


def _minutes_over(guest: Guest, visit: Visit, zone: str, at_s: float, premises: Premises) -> int:
    """How many minutes the guest has stayed too long. With no pass at all, no time has run out."""
    due_s = _due_s(guest, visit, zone, at_s, premises)
    return int((at_s - due_s) // 60) if due_s > -math.inf else 0


def _due_s(guest: Guest, visit: Visit, zone: str, at_s: float, premises: Premises) -> float:
    """When a pass for the zone last held. A card or a ticket that they have not begun covers nothing."""
    passes = (
        HeldPass(each, premises.use_of(guest.key, each), visit.passes.get(each.logged_as)) for each in guest.passes
    )
    in_use = [held for held in passes if held.is_free and premises.lets_into(held.terms, zone)]
    return max((_last_held_s(held, visit.began_s, at_s, premises) for held in in_use), default=-math.inf)


def _last_held_s(held: HeldPass, from_s: float, until_s: float, premises: Premises) -> float:
    """The end of the pass's last stretch in that time. Each minute is tried, for the clocks may have changed."""
    from_s, end_s = max(from_s, held.terms.start_s), min(until_s, held.terms.end_s, held.runs_out_s)
    if held.terms.hours and premises.wall_minute:
        hours = read_hours(held.terms.hours)
        while end_s > from_s and not hours.holds(premises.wall_minute(minute_s := 60 * (math.ceil(end_s / 60) - 1))):
            end_s = minute_s
    return end_s if end_s > from_s else -math.inf
