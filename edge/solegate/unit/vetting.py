"""Which of a guest's new captures to keep, and whom else they resemble. Safe on any thread."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from solegate.errors import PoorCapture
from solegate.gate.risk import Risks
from solegate.unit.gallery import Snapshot
from solegate.unit.recognisers import Recogniser

SAME_PERSON_RARITY = 2.0  # another person's capture gets past this once in a hundred
MOST_DROPPED = 0.02  # of a guest's own captures: with a weak model the bar is lowered to keep to this
SMALLEST_JURY = 2  # captures that must agree before they can vote another out


@dataclass
class Vetted:
    kept: dict[int, bytes]  # by their place among those offered
    skipped: dict[int, str] = field(default_factory=dict)  # why

    def drop(self, index: int, reason: str) -> None:
        del self.kept[index]
        self.skipped[index] = reason


def vet(recogniser: Recogniser, offered: Sequence[bytes], enrolled: Sequence[bytes], names: Collection[str]) -> Vetted:
    """Captures are held against those `enrolled` if there are any, and otherwise against each other."""
    vetted = drop_poor(recogniser, offered, names)
    bar = min(SAME_PERSON_RARITY, float(np.quantile(recogniser.model.calibration.genuine_rarities, MOST_DROPPED)))

    def likeness(index: int) -> float:
        jury = enrolled or [capture for other, capture in vetted.kept.items() if other != index]
        return float(recogniser.rarity(vetted.kept[index], [recogniser.row(recogniser.template(jury, names))])[0])

    while len(vetted.kept) > (0 if enrolled else SMALLEST_JURY):
        rarity, worst = min((likeness(index), index) for index in vetted.kept)
        if rarity >= bar:
            break
        vetted.drop(worst, "another_person")
    return vetted


def drop_poor(recogniser: Recogniser, offered: Sequence[bytes], names: Collection[str]) -> Vetted:
    vetted = Vetted(dict(enumerate(offered)))
    for index, capture in enumerate(offered):
        try:
            recogniser.template([capture], names)
        except PoorCapture as poor:
            vetted.drop(index, poor.reason)
    return vetted


def lookalikes(recogniser: Recogniser, captures: Sequence[bytes], guests: Snapshot, risks: Risks) -> list[str]:
    """The guests as whom this person would usually get in."""
    if not captures or not guests.keys:
        return []
    rarity = np.median([recogniser.rarity(capture, guests.templates) for capture in captures], axis=0)
    return [guests.keys[index] for index in np.flatnonzero(rarity >= risks.needed_among(len(guests.keys)))]
