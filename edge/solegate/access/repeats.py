"""Who has just come in by a door that joins no zones. It sees nobody leave elsewhere, so it remembers only briefly."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from solegate.access.check_in import SOONEST_RETURN_S, Grant
from solegate.roster.guest import Guest


@dataclass
class _Entered:
    at_s: float
    companions: int  # who may still follow


class Repeats:
    def __init__(self, counts_companions: bool) -> None:
        self._counts_companions, self._entered = counts_companions, dict[str, _Entered]()

    def limit(self, guest: Guest, grant: Grant, by_wristband: bool, at_s: float) -> Grant:
        """The grant, less the companions who came a moment ago. A wristband that comes again is a second entry."""
        if (before := self._entered.get(guest.key)) and at_s < before.at_s + SOONEST_RETURN_S:
            companions = min(grant.companions, before.companions)
            longer = grant.longer and (companions > 0 or any(each.longer for each in guest.passes))
            grant = replace(grant, companions=companions, longer=longer, is_second_entry=by_wristband)
        return grant

    def note_entered(self, guest: str, grant: Grant, at_s: float) -> None:
        self._entered = {key: each for key, each in self._entered.items() if at_s < each.at_s + SOONEST_RETURN_S}
        self._entered[guest] = _Entered(at_s, grant.companions if self._counts_companions else 0)

    def note_companions(self, by_guest: Mapping[str, int]) -> None:
        for guest, people in by_guest.items():
            if entered := self._entered.get(guest):
                entered.companions = max(0, entered.companions - people)

    def forget(self) -> None:
        self._entered.clear()
