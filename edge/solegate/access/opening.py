"""How many people an open door is open for."""

import math
from dataclasses import dataclass


@dataclass
class Opening:
    until_s: float = -math.inf
    places: int = 0  # for people who have yet to cross the mat
    guest: str | None = None  # who opened it last
    walker: str | None = None  # who the next to cross must be, if there can be no doubt

    def open(self, now_s: float, seconds: float, places: int, guest: str | None, by_wristband: bool = False) -> None:
        """Places left by other guests are kept. Opening again for the same guest does not add to theirs."""
        left = self.places if self.is_open(now_s) else 0
        self.walker = guest if by_wristband and places == 1 and not left else None
        self.places = max(left, places) if guest == self.guest else left + places
        self.until_s, self.guest = max(self.until_s, now_s + seconds), guest

    def is_open(self, now_s: float) -> bool:
        return now_s < self.until_s

    def cross(self, people: int) -> int:
        """Let people who were not admitted themselves cross the open door. Return how many were too many."""
        excess = max(0, people - self.places)
        self.places -= people - excess
        return excess
