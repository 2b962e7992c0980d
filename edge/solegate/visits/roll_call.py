"""Presence as a roll call."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Generator, Mapping
from typing import Any

from solegate.access.premises import Premises
from solegate.access.presence import Visit
from solegate.protocol.presence import GuestInside, UnheardDoor, ZoneCount
from solegate.roster.guest import Guest
from solegate.roster.roster import Roster, fold
from solegate.roster.rules import OUTSIDE, STAFF, Zone
from solegate.site_time import SiteTime


def zone_counts(premises: Premises, roster: Roster, time: SiteTime) -> Generator[None, None, list[ZoneCount]]:
    """Yield often, and return each zone as it was at the start. A removed zone stays while it has people."""
    presence, zones = premises.presence, dict(premises.rules.zones if premises.rules else {})
    zones |= {name: Zone() for name in presence.tallies.keys() - {OUTSIDE, *zones} if presence.people_in([name])}
    outer_first = sorted(zones, key=lambda name: (-len(premises.layout.within(name)), name))
    counts = [_count(name, zones[name], premises, time) for name in outer_first]
    listed = defaultdict[str | None, list[GuestInside]](list)
    for key, zone, since_s, visit in [(key, each.zone, each.since_s, each) for key, each in presence.inside.items()]:
        listed[zone].append(_inside(roster.guest(key), visit, since_s, time))
        yield
    return [_with_names(count, listed[count.zone]) for count in counts]


def unheard_doors(since_s: Mapping[str, float], now_s: float, time: SiteTime) -> list[UnheardDoor]:
    return [
        UnheardDoor(door=door, known_until=time.iso(until_s), age_s=round(now_s - until_s))
        if until_s > -math.inf
        else UnheardDoor(door=door, known_until=None, age_s=None)
        for door, until_s in sorted(since_s.items())
    ]


def named(guest: Guest | None) -> dict[str, Any]:
    """The fields of `Named`."""
    if guest is None:
        return {"guest": None, "guest_key": None, "customer": None}
    return {"guest": guest.name, "guest_key": guest.key, "customer": guest.customer}


def _count(name: str, zone: Zone, premises: Premises, time: SiteTime) -> ZoneCount:
    tally = premises.presence.tallies[name]
    return ZoneCount(
        zone=name,
        people=tally.people,
        give_or_take=tally.give_or_take,
        unnamed=0,
        already_left=0,
        cap=zone.cap,
        people_towards_cap=premises.presence.people_in(premises.layout.within(name)),
        corrected=None if tally.corrected_s is None else time.iso(tally.corrected_s),
        guests=[],
    )


def _with_names(count: ZoneCount, guests: list[GuestInside]) -> ZoneCount:
    guests.sort(key=lambda each: (unicodedata.normalize("NFKD", fold(each.guest or "")), each.guest_key or ""))
    surplus = count.people - len(guests)
    return count.model_copy(update={"guests": guests, "unnamed": max(surplus, 0), "already_left": max(-surplus, 0)})


def _inside(guest: Guest | None, visit: Visit, since_s: float, time: SiteTime) -> GuestInside:
    return GuestInside(
        **named(guest),
        came=time.iso(visit.began_s),
        since=time.iso(since_s),
        companions=visit.companions[OUTSIDE],
        is_staff=guest is not None and STAFF in guest.groups,
        needs_longer=guest is not None and any(each.longer and each.logged_as in visit.passes for each in guest.passes),
    )
