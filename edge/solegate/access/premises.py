"""What a door knows of its site: the rules, what passes have been used, who is inside, and whom it cannot hear."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from solegate.access.presence import Presence
from solegate.roster.layout import Layout
from solegate.roster.passes import Pass
from solegate.roster.rules import OUTSIDE, SiteRules
from solegate.roster.uses import UseOf, never_used

# While a door is unheard, those who came in this long ago are taken to have left by it. It is short for a spa, so
# that a count which may be too high turns few away.
SHORT_STAY_S = 3600


@dataclass(frozen=True)
class Premises:
    """By default, a site that has no rules."""

    rules: SiteRules | None = None
    layout: Layout = field(default_factory=lambda: Layout({}))
    wall_minute: Callable[[float], int] | None = None  # from Unix time to the site's clocks
    closed_s: float = -math.inf  # the last closing time
    presence: Presence = field(default_factory=Presence)
    use_of: UseOf = never_used
    unheard_since_s: Mapping[str, float] = field(default_factory=dict)  # doors whose latest passages we may lack

    def lets_into(self, allowed: Pass, zone: str) -> bool:
        """Whether a pass is for that zone, at any of its doors."""
        return any(allowed.opens(door, zone) for door in self.layout.doors_into(zone))

    def is_unheard(self, zone: str) -> bool:
        """Whether someone may have entered or left the zone by a door that we cannot hear."""
        return self._unheard_since_s(zone) < math.inf

    def entries_known_until_s(self) -> float:
        """Up to when we know of everyone who has come into the site. It is infinite while every entrance is heard."""
        joins = self.layout.joins
        entrances_s = (since_s for door, since_s in self.unheard_since_s.items() if joins[door].leaves == OUTSIDE)
        return max(min(entrances_s, default=math.inf), self.closed_s)

    def people_in(self, zone: str, now_s: float) -> int:
        """The people who count towards a zone's cap. Behind an unheard exit, the plain count could only rise."""
        zones, since_s = self.layout.within(zone), self._unheard_since_s(zone)
        people = self.presence.people_in(zones)
        if since_s == math.inf or self._hears_every_way_out(zone):
            return people
        due_to_leave = self.presence.arrivals(zones, since_s - SHORT_STAY_S, now_s - SHORT_STAY_S)
        newly_come = self.presence.arrivals(zones, now_s - SHORT_STAY_S, math.inf)
        return max(people - due_to_leave, min(people, newly_come))

    def _hears_every_way_out(self, zone: str) -> bool:
        """Whether the zone has ways out, and only entrances are unheard. Its count is then, if anything, too low."""
        ways_out = [door for door in self.layout.doors_around(zone) if self.layout.joins[door].is_way_out]
        return bool(ways_out) and self.unheard_since_s.keys().isdisjoint(ways_out)

    def _unheard_since_s(self, zone: str) -> float:
        doors = self.layout.doors_around(zone) if self.unheard_since_s else ()
        return min((self.unheard_since_s.get(door, math.inf) for door in doors), default=math.inf)
