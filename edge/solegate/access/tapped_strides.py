"""Whose stride followed a wristband's tap, for training.

Nothing on the mat says so. Someone who stood between the reader and the mat crosses first, and in a queue everyone
behind them is then one tap out. That shows only at the end, as one crossing too many. So strides are held until the
door has gone quiet, and are given names only if taps and crossings took strict turns all the while.
"""

import math
from dataclasses import dataclass

QUIET_S = 8
MOST_HELD = 400  # taps and crossings. A longer rush gives no strides.


@dataclass(frozen=True)
class _Turn:
    at_s: float
    is_place: bool  # or else a person who crossed
    guest: str | None = None
    stride: object = None


class TappedStrides:
    def __init__(self) -> None:
        self._turns: list[_Turn] = []
        self._last_s = -math.inf

    def note_places(self, at_s: float, places: int, guest: str | None) -> None:
        """Count the places of an opening. `guest` is given only for a tap of someone whose strides may be kept."""
        self._add([_Turn(at_s, True, guest)] * places, at_s)

    def note_crossing(self, began_s: float, ended_s: float, people: int, stride: object) -> None:
        """Count people whose feet did not say who they are."""
        if self._turns and began_s >= self._turns[0].at_s:
            self._add([_Turn(began_s, False, stride=stride)] * people, ended_s)

    def release(self, now_s: float) -> list[tuple[str, object]]:
        """The strides whose guests are now certain."""
        if now_s < self._last_s + QUIET_S:
            return []
        turns, self._turns = sorted(self._turns, key=lambda turn: turn.at_s), []
        if len(turns) > MOST_HELD or [turn.is_place for turn in turns] != [True, False] * (len(turns) // 2):
            return []
        pairs = zip(turns[::2], turns[1::2], strict=True)
        return [(place.guest, person.stride) for place, person in pairs if place.guest and person.stride]

    def _add(self, turns: list[_Turn], until_s: float) -> None:
        if len(self._turns) <= MOST_HELD:
            self._turns += turns
        self._last_s = max(self._last_s, until_s)
