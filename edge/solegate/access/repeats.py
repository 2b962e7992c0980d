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
    def __init__(self, has_mat: bool) -> None:
        self._has_mat, self._entered = has_mat, dict[str, _Entered]()

    def admit(self, guest: Guest, grant: Grant, by_wristband: bool, at_s: float) -> Grant:
        """The grant, less the companions who came a moment ago. A wristband that comes again is a second entry."""
        self._entered = {key: each for key, each in self._entered.items() if at_s < each.at_s + SOONEST_RETURN_S}
        if before := self._entered.get(guest.key):
            companions = min(grant.companions, before.companions)
            longer = grant.longer and (companions > 0 or any(each.longer for each in guest.passes))
            grant = replace(grant, companions=companions, longer=longer, is_second_entry=by_wristband)
        self._entered[guest.key] = _Entered(at_s, grant.companions if self._has_mat else 0)
        return grant

    def note_companions(self, by_guest: Mapping[str, int]) -> None:
        for guest, people in by_guest.items():
            if entered := self._entered.get(guest):
                entered.companions = max(0, entered.companions - people)

    def forget(self) -> None:
        self._entered.clear()
