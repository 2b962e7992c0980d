"""Whether a guest's passes let them in, and on which of them they come."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from solegate.access.reasons import Reason
from solegate.roster.hours import read_hours
from solegate.roster.passes import Pass
from solegate.roster.uses import UNUSED, Use

# Of several reasons, the first is the one that helps reception most.
_MOST_HELPFUL = (
    *(Reason.NO_RULES, Reason.NO_CLOCK, Reason.OUTSIDE_HOURS, Reason.NOT_YET_VALID),
    *(Reason.TIME_IS_UP, Reason.NO_VISITS_LEFT, Reason.EXPIRED),
)


class Now(NamedTuple):
    unix_s: float
    is_known: bool = True
    wall_minute: int | None = None  # on the site's clocks, if it has rules


class HeldPass(NamedTuple):
    """A pass, with what its guest has used of it."""

    terms: Pass
    use: Use = UNUSED
    taken_s: float | None = None  # when it was first used on the visit that is under way

    @property
    def runs_out_s(self) -> float:
        """When its length of time is over: from the first entry, or on this visit."""
        taken_s = math.inf if self.taken_s is None else self.taken_s
        in_all_s = min(self.use.first_s, taken_s) + (self.terms.lasts_s or math.inf)
        return min(in_all_s, taken_s + (self.terms.stay_s or math.inf))

    @property
    def is_free(self) -> bool:
        """Whether an entry on it would spend no visit, and start no time."""
        starts = self.terms.lasts_s and self.use.first_s == math.inf
        return self.taken_s is not None or not (self.terms.visits or starts)

    def why_not(self, now: Now) -> Reason | None:
        """Why it does not hold now, wherever that is."""
        terms = self.terms
        if terms.needs_rules and now.wall_minute is None:
            return Reason.NO_RULES
        if not now.is_known and terms.needs_the_time:
            return Reason.NO_CLOCK
        if now.unix_s >= terms.end_s:
            return Reason.EXPIRED
        if now.unix_s >= self.runs_out_s:
            return Reason.TIME_IS_UP
        if self.taken_s is None and self.use.visits >= (terms.visits or math.inf):
            return Reason.NO_VISITS_LEFT
        if now.unix_s < terms.start_s:
            return Reason.NOT_YET_VALID
        if terms.hours and now.wall_minute is not None and not read_hours(terms.hours).holds(now.wall_minute):
            return Reason.OUTSIDE_HOURS
        return None


def cheapest(holding: Sequence[HeldPass]) -> HeldPass:
    """The pass to come in on: one that costs the guest nothing, or else the one that would lapse first."""

    def cost(held: HeldPass) -> tuple[object, ...]:
        is_untouched = held.use.first_s == math.inf
        return not held.is_free, held.taken_s is None, min(held.terms.end_s, held.runs_out_s), is_untouched

    return min(holding, key=cost)


def why_none_holds(passes: Sequence[HeldPass], door: str, zone: str | None, now: Now) -> Reason:
    if here := {held.why_not(now) for held in passes if held.terms.opens(door, zone)}:
        return next(reason for reason in _MOST_HELPFUL if reason in here)
    if unspent := [held.terms for held in passes if now.unix_s < held.terms.end_s]:
        return Reason.WRONG_ZONE if any(each.names(door) for each in unspent) else Reason.WRONG_DOOR
    return Reason.EXPIRED if passes else Reason.NO_PASS


def windows(passes: Sequence[Pass], door: str, zone: str | None = None) -> list[tuple[float, float]]:
    """When the passes may hold here, for a gallery to test all its guests at once. Weekly hours are left out."""
    return [(each.start_s, each.end_s) for each in passes if each.opens(door, zone)]
