"""Guests who resemble each other more than the size of the gallery explains, and how much more they must reach."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter

FEWEST_GUESTS = 30  # a smaller gallery is judged as one of this size
SLACK = 0.25  # rarity. With none, chance alone would give most guests a margin.
LUCKY = 0.75  # rarity: how far above their usual match a lookalike gets with one stride in ten
MOST_MARGIN = 1.5  # so that a guest with a lookalike still passes on a claim
NOTABLE_MARGIN = 1.0  # reception is told of a threshold that is ten times as strict
MOST_KEPT = 3  # lookalikes of one guest, the closest


def chance_rarity(guests: int) -> float:
    """The rarity that the closest of so many other guests may usually reach, and be no lookalike."""
    return math.log10(max(guests, FEWEST_GUESTS)) + SLACK


def same_person_rarity(guests: int) -> float:
    """From this rarity on, two guests are taken for one person who has enrolled twice.

    It is about what one stride needs among them at the default risk, and never less than a guest's own strides reach.
    """
    return max(4.5, math.log10(max(guests, 1)) + 2)


@dataclass(frozen=True)
class Closest:
    key: str
    usual: float  # the rarity that this lookalike usually reaches as the guest
    margin: float

    def cost(self, rarity: float) -> float:
        """How much rarity a match of the guest loses. It is the whole margin, or less above the lookalike's reach."""
        return min(max(self.usual + LUCKY + self.margin - rarity, 0), self.margin)


class Lookalikes:
    def __init__(self) -> None:
        self._pairs: dict[str, dict[str, float]] = {}  # the rarity that each usually reaches as the other

    def __contains__(self, key: str) -> bool:
        return key in self._pairs

    def add(self, key: str, other: str, rarity: float) -> None:
        for one, two in ((key, other), (other, key)):
            known = self._pairs.setdefault(one, {})
            known[two] = max(rarity, known.get(two, 0))
            if len(known) > MOST_KEPT:
                del known[min(known, key=known.__getitem__)]

    def remove(self, key: str) -> None:
        for other in self._pairs.pop(key, ()):
            self._pairs.get(other, {}).pop(key, None)

    def closest(self, key: str, guests: int, may_enter: Callable[[str], bool | None]) -> Closest | None:
        """A guest's closest lookalike, if they have one. `may_enter` is None for a guest who has gone.

        One person's old record costs them nothing once its pass has ended.
        """
        for other, rarity in sorted(self._pairs.get(key, {}).items(), key=itemgetter(1), reverse=True):
            valid = may_enter(other)
            counts = valid or (valid is not None and rarity < same_person_rarity(guests))
            if counts and rarity > chance_rarity(guests):
                return Closest(other, rarity, min(rarity - chance_rarity(guests), MOST_MARGIN))
        return None

    def guests(self, reaching: float) -> Iterator[str]:
        """Those who have a lookalike who usually reaches this rarity."""
        return (key for key, others in self._pairs.items() if others and max(others.values()) >= reaching)
