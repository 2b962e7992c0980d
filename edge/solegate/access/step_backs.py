"""Who has just been at an entrance, so that someone who steps back to walk again has neither left nor come twice.

The mat lies before the door. So a person who is turned away crosses it twice, and never passes the door.
"""

import math
from dataclasses import dataclass

WAITS_S = 30  # for which someone who was turned away may still stand at the door, or at the scanner
TURN_ROUND_S = 2.5  # whoever crosses sooner than this behind them is the next in the queue
TRY_AGAIN_S = 15
COMES_BACK_S = 20  # for a guest who was let in, found the door shut again, and has another go
HANDED_BACK_S = 60


@dataclass
class _Admitted:
    guest: str
    at_s: float
    has_crossed: bool  # after a tap, not yet
    has_stepped_back: bool = False


class StepBacks:
    def __init__(self) -> None:
        self._waiting, self._waiting_since_s = 0, -math.inf
        self._failed_s = -math.inf
        self._admitted: _Admitted | None = None
        self.turned_away: str | None = None  # the last of those who wait, if the door knew them

    def note_turned_away(self, people: int, guest: str | None, began_s: float, ended_s: float) -> None:
        """Count people who have crossed the mat to a shut door."""
        is_behind_others = began_s < self._waiting_since_s + TURN_ROUND_S
        self._waiting, self._waiting_since_s = people + (self._waiting if is_behind_others else 0), ended_s
        self.turned_away = guest

    def note_unrecognised(self, at_s: float) -> None:
        self._failed_s = at_s

    def note_admitted(self, guest: str, began_s: float, has_crossed: bool) -> bool:
        """Return whether it was their first try."""
        self._admitted = _Admitted(guest, began_s, has_crossed)
        if began_s >= self._waiting_since_s + TURN_ROUND_S:  # they have come round the mat
            self._waiting = 0
        if is_later_try := TURN_ROUND_S <= began_s - self._failed_s <= TRY_AGAIN_S:
            self._failed_s = -math.inf
        return not is_later_try

    def note_crossed(self) -> None:
        if self._admitted:
            self._admitted.has_crossed = True

    def note_passed(self) -> None:
        """Count one of those who waited as gone through a turnstile."""
        self._waiting = max(0, self._waiting - 1)
        self.turned_away = self.turned_away if self._waiting else None

    def stepping_back(self, people: int, guest: str | None, at_s: float) -> int:
        """How many of those who cross the mat outwards had never got past the door."""
        waiting = min(people, self._waiting) if at_s < self._waiting_since_s + WAITS_S else 0
        self._waiting -= waiting
        if not (waiting and self._admitted and self._admitted.has_crossed):
            self.note_out_again(guest)
        return waiting

    def note_out_again(self, guest: str | None) -> None:
        """Take note of an outward crossing, which may be of the guest who was let in last."""
        if self._admitted and guest in (None, self._admitted.guest):
            self._admitted.has_stepped_back = True

    def returning(self, at_s: float) -> str | None:
        """The guest who was let in a moment ago, and has stepped back."""
        last = self._admitted
        return last.guest if last and last.has_stepped_back and at_s < last.at_s + COMES_BACK_S else None

    def has_just_gone_in(self, guest: str, at_s: float) -> bool:
        """Whether another tap of their wristband must be someone else's."""
        last = self._admitted
        if last is None or last.guest != guest:
            return False
        return last.has_crossed and not last.has_stepped_back and at_s < last.at_s + HANDED_BACK_S
