"""Whom an open door is open for."""

from collections import Counter
from dataclasses import dataclass

KEPT_S = 10  # after it lapses, because a crossing is heard of only when it has ended


@dataclass
class Opening:
    from_s: float
    until_s: float
    places: int  # for people who have yet to cross the mat
    guest: str | None  # None if an operator opened it
    is_guests_own: bool = False  # the first place, after a tap
    is_borrowed: bool = False  # that place, if the wristband's owner has gone in already


@dataclass(frozen=True)
class Crossed:
    """How people who were not admitted themselves came through an open door."""

    guest: str | None  # for whom it was open, unless that was several
    too_many: int
    companions: Counter[str]  # by their guest
    others: int  # who took an operator's place, or a borrowed one


class Openings:
    def __init__(self) -> None:
        self._openings: list[Opening] = []

    def add(self, new: Opening, now_s: float) -> int:
        """Return how many places that makes. Opening again for one guest does not add to their unused places."""
        self._openings = [each for each in self._openings if now_s < each.until_s + KEPT_S]
        standing = [each for each in self._openings if now_s < each.until_s]
        if new.guest:
            new.places = max(0, new.places - sum(each.places for each in standing if each.guest == new.guest))
        for each in standing:  # the door stays open, and so their places stay too
            each.until_s = max(each.until_s, new.until_s)
        self._openings.append(new)
        return new.places

    def cross(self, began_s: float, people: int) -> Crossed | None:
        """Use up places, oldest first. None unless the door stood open when the crossing began.

        Those of guests who have tapped go before all others, for they are sure to come and a companion is not.
        """
        if not (standing := self.standing(began_s)):
            return None
        guests = {each.guest for each in standing if each.places} or {standing[-1].guest}
        companions, others = Counter[str](), 0
        for each in [each for each in standing if each.is_guests_own and each.places][:people]:
            each.is_guests_own, each.places = False, each.places - 1
            people, others = people - 1, others + each.is_borrowed
        for each in standing:
            taken = min(people, each.places)
            each.places, people = each.places - taken, people - taken
            if not each.guest:
                others += taken
            elif taken:
                companions[each.guest] += taken
        return Crossed(guests.pop() if len(guests) == 1 else None, people, companions, others)

    def awaits_tapper(self, at_s: float) -> bool:
        """Whether the door stands open for a guest who has tapped, and has yet to cross the mat."""
        return any(each.is_guests_own and each.places for each in self.standing(at_s))

    def standing(self, at_s: float) -> list[Opening]:
        return [each for each in self._openings if each.from_s <= at_s < each.until_s]

    def clear(self) -> None:
        self._openings.clear()
