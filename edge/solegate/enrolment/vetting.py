"""Which of a guest's new captures to keep, and whom else they resemble. Safe on any thread."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from solegate.access.risk import Risks
from solegate.errors import PoorCapture
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate.recognition.gallery import Snapshot
from solegate.recognition.recognisers import Recogniser, unpack_soles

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


def vet_strides(
    recogniser: Recogniser | None, offered: Sequence[bytes], enrolled: Sequence[bytes], names: Collection[str]
) -> Vetted:
    vetted = drop_poor(recogniser, offered, names)
    if recogniser:
        drop_strangers(recogniser, vetted, enrolled, names)
    # A stride taken with a child on the arm is not the guest's own, though a model may know it.
    strides = {index: Stride.from_bytes(capture) for index, capture in vetted.kept.items()}
    usual = [Stride.from_bytes(capture) for capture in enrolled] or list(strides.values())
    for index, stride in strides.items():
        if is_laden(stride, usual):
            vetted.drop(index, "carrying")
    return vetted


def vet_scans(
    recogniser: Recogniser | None, offered: Sequence[bytes], like: Sequence[bytes], names: Collection[str]
) -> Vetted:
    """Drop poor scans, and those unlike `like`. If that is empty, drop those unlike an earlier one of that foot."""
    # This also keeps what cannot be read from reaching the other units.
    feet = [{sole.side for sole in unpack_soles(capture)} for capture in offered]
    vetted = drop_poor(recogniser, offered, names)
    if recogniser and like:
        drop_strangers(recogniser, vetted, like, names)
    elif recogniser:
        for index in list(vetted.kept):
            earlier = [capture for other, capture in vetted.kept.items() if other < index and feet[other] & feet[index]]
            if earlier and recogniser.rarity(offered[index], [recogniser.template(earlier, names)]) < _bar(recogniser):
                vetted.drop(index, "another_person")
    return vetted


def drop_poor(recogniser: Recogniser | None, offered: Sequence[bytes], names: Collection[str]) -> Vetted:
    vetted = Vetted(dict(enumerate(offered)))
    for index, capture in enumerate(offered):
        try:
            if recogniser:
                recogniser.template([capture], names)
        except PoorCapture as poor:
            vetted.drop(index, poor.reason)
    return vetted


def drop_strangers(recogniser: Recogniser, vetted: Vetted, enrolled: Sequence[bytes], names: Collection[str]) -> None:
    """Drop captures that are unlike those `enrolled` or, if there are none, unlike the others."""
    bar = _bar(recogniser)

    def likeness(index: int, jury: Sequence[bytes]) -> float:
        return float(recogniser.rarity(vetted.kept[index], [template_of(tuple(jury))])[0])

    def to_the_others(index: int) -> float:
        return likeness(index, [capture for other, capture in vetted.kept.items() if other != index])

    template_of = cache(lambda jury: recogniser.row(recogniser.template(jury, names)))
    if enrolled:
        for index in [index for index in vetted.kept if likeness(index, enrolled) < bar]:
            vetted.drop(index, "another_person")
        return
    while len(vetted.kept) > SMALLEST_JURY:
        rarity, worst = min((to_the_others(index), index) for index in vetted.kept)
        if rarity >= bar:
            return
        vetted.drop(worst, "another_person")


def lookalikes(recogniser: Recogniser, captures: Sequence[bytes], guests: Snapshot, risks: Risks) -> list[str]:
    """The guests as whom this person would usually get in."""
    if not captures or not guests.keys:
        return []
    rarity = np.median([recogniser.rarity(capture, guests.templates) for capture in captures], axis=0)
    return [guests.keys[index] for index in np.flatnonzero(rarity >= risks.needed_among(len(guests.keys)))]


def _bar(recogniser: Recogniser) -> float:
    """The rarity below which a capture is taken for another person's."""
    return min(SAME_PERSON_RARITY, float(np.quantile(recogniser.model.calibration.genuine_rarities, MOST_DROPPED)))
