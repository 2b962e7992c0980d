"""The cohort's steps as the default method measures them: as walked, in other sizes, and at other paces.

Features are wide, so they are measured again for each use, a batch of people at a time, and never all held.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.mat.features import Features
from solegate.mat.geometry import Geometry
from solegate.mat.prints import Prints
from solegate.mat.stride import Step
from solegate.models.repair import repaired_prints
from solegate.models.session import Graph
from solegate_tools.parallel import in_turn
from solegate_tools.training import pace
from solegate_tools.training.sides import as_right_feet, lean_of, left_leads

BATCH = 32  # people. It is fixed, so that sums are rounded alike on any number of cores.

Member = TypeVar("Member")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Subject:
    """One person of the cohort. Each method returns (strides, 2, width), with the left foot first and mirrored."""

    features: Features
    prints: Prints
    left_first: Mask
    other_paces: pace.Changes
    slower: Floats  # (strides, 2, 1): how far each step goes the way of `pace.seen_in`, in standard deviations

    def feet(self, size: float = 1) -> Floats:
        prints = self.prints
        return self._measure(
            replace(prints, place_mm=prints.place_mm * size, pressure_kpa=prints.pressure_kpa * size**2)
        )

    def changes(self, feet: Floats, pace_seen: Floats) -> Floats:
        """How each step of `feet` would differ at another pace."""
        return np.asarray(self._measure(self.other_paces.apply(self.prints)) - feet + pace_seen * self.slower)

    def _measure(self, prints: Prints) -> Floats:
        return as_right_feet(_strides(prints, self.features), self.left_first, self.features)


def find_subjects(
    cohort: Sequence[Sequence[Step]], geometry: Geometry, features: Features, repair: Graph, rng: np.random.Generator
) -> list[Subject]:
    """Repair each person's steps, tell their left feet from their right, and draw their changes of pace."""

    def read(steps: Sequence[Step]) -> tuple[Prints, Floats]:
        prints = repaired_prints(steps, geometry, repair)
        return prints, lean_of(_strides(prints, features), features)

    prints, leans = zip(*for_everyone(read, cohort, "Measuring steps"), strict=True)
    sides = np.split(left_leads(np.concatenate(leans)), np.cumsum([len(lean) for lean in leans[:-1]]))
    return [
        Subject(
            features,
            own,
            left,
            pace.Changes.draw(2 * len(left), rng),
            rng.standard_normal((len(left), 2, 1), np.float32),
        )
        for own, left in zip(prints, sides, strict=True)
    ]


def by_batch(function: Callable[[Sequence[Member]], Result], people: Sequence[Member], title: str) -> Iterator[Result]:
    """Yield the function's result for each batch of people, on every core."""
    return in_turn(function, [people[start : start + BATCH] for start in range(0, len(people), BATCH)], title)


def for_everyone(function: Callable[[Member], Result], people: Sequence[Member], title: str) -> list[Result]:
    """The function's result for each person. A cohort of one batch is not worth starting workers for."""
    return list(chain.from_iterable(by_batch(lambda batch: list(map(function, batch)), people, title)))


def _strides(prints: Prints, features: Features) -> Floats:
    return features.measure(prints).reshape(-1, 2, features.width)
