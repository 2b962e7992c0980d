"""The directions in which people differ more than one person's steps do, and the views that PLDA takes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.linalg import eigh

from solegate.arrays import Floats
from solegate.models.plda import USUAL_STRIDES, View

# Chosen by cross-validation on real feet. docs/accuracy.md says whose.
DIMENSIONS = 240
UNSEEN = 0.4  # new people differ in ways that the cohort does not: by this much of what one person's steps do
OTHER_PACES = 0.5  # the weight of a simulated change of pace beside a step's own variation
TYPICAL_STRIDES = 2000  # enough to find the distance of a typical foot to about 1%
FULL_WEIGHT = 0.75  # the quantile of the people's numbers of strides from which a person counts in full
LIKENESS = 0.35  # the correlation between a person's left and right foot
# The axes are fitted to the cohort, so its people look ordinary on them, and would earn less credit than newcomers.
# A site trains on its own guests. So each view trusts the cohort's spread by a share, and adds a floor on every axis.
GUEST_SPREAD, PROBE_ODDITY_SPREAD, GUEST_ODDITY_SPREAD = (1, 0.9), (0.6, 0.3), (0.15, 0.4)


@dataclass(frozen=True, eq=False)
class Person:
    sizes: Floats  # (sizes, strides, 2, features), the left foot mirrored: as recorded, then smaller and larger
    changes: Floats  # (strides, 2, features): how each step would differ at another pace

    @property
    def feet(self) -> Floats:
        return np.asarray(self.sizes[0])


@dataclass(frozen=True, eq=False)
class Group:
    """Some people, summed up once for the many fits that they take part in."""

    people: Sequence[Person]
    means: Floats  # (people, sizes, 2, features)
    within: Floats  # the scatter of each one's steps about their means
    paces: Floats  # and that of their changes of pace

    @classmethod
    def of(cls, people: Sequence[Person]) -> "Group":
        means = np.array([person.sizes.mean(axis=1) for person in people])
        within = scatter(person.sizes - mean[:, None] for person, mean in zip(people, means, strict=True))
        return cls(people, means, within / means.shape[1], scatter(person.changes for person in people))


@dataclass(frozen=True, eq=False)
class Discriminant:
    mean: Floats  # (features,)
    axes: Floats  # (features, dimensions)
    same: Floats  # (views, 1, dimensions): the weight of a foot's own coordinates in each view of it
    other: Floats  # and that of the other foot's

    def describe(self, feet: Floats) -> Floats:
        """Project pairs of feet into their views: from (..., 2, features) to (..., views, 2, dimensions)."""
        rows = (feet - self.mean).reshape(-1, len(self.mean))  # one large product is far quicker than many small ones
        place = (rows @ self.axes).reshape(*feet.shape[:-2], 1, 2, -1)
        return self.same * place + self.other * place[..., ::-1, :]


def fit_discriminant(groups: Sequence[Group], damping: float) -> Discriminant:
    """Fit the axes that best tell classes apart, where each foot of each person in each size is a class.

    A person counts by their number of strides, because the mean of a few is noisy. `damping` is a variance that every
    direction is given.
    """
    people = [person for group in groups for person in group.people]
    means = np.concatenate([group.means for group in groups])
    strides = np.array([len(person.feet) for person in people], np.float32)
    weights = np.sqrt(np.minimum(strides / np.quantile(strides, FULL_WEIGHT), 1), dtype=np.float32)
    steps = 2 * strides.sum()
    within, paces = sum(group.within for group in groups) / steps, sum(group.paces for group in groups) / steps
    mean = means.mean(axis=(0, 1, 2))
    between = scatter([(means - mean) * weights[:, None, None, None]]) / means[..., 0].size + UNSEEN * within
    nuisance = within + OTHER_PACES * paces + damping * np.eye(len(mean), dtype=np.float32)
    spread, axes = eigh(between, nuisance)
    same, other = _views(spread[-DIMENSIONS:].clip(0))
    axes = np.ascontiguousarray(axes[:, -DIMENSIONS:])
    oddity = Discriminant(mean, axes, same[[View.PROBE_ODDITY]], other[[View.PROBE_ODDITY]])
    sample = np.concatenate([person.feet for person in people[:: ceil(strides.sum() / TYPICAL_STRIDES)]])
    views = oddity.describe(sample)
    return Discriminant(mean, axes / np.sqrt(np.median(np.vecdot(views, views))), same, other)


def scatter(arrays: Iterable[Floats]) -> Floats:
    """The sum of the outer products of all the vectors along the arrays' last axis."""
    rows = np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays])
    return np.asarray(rows.T @ rows)


def _views(spread: Floats) -> tuple[Floats, Floats]:
    """Each view's weights for a foot and the other foot, by two-covariance PLDA: steps vary by 1, people by `spread`.

    The sum and the difference of a person's feet are independent, so each view only scales those two.
    """

    def between(share: float, floor: float) -> Floats:
        return np.outer([1 + LIKENESS, 1 - LIKENESS], share * spread + floor)

    doubt = 1 / (1 / between(*GUEST_SPREAD) + USUAL_STRIDES)  # the variance that is left of a guest after enrolment
    scale = np.broadcast_to((1 + doubt.mean(axis=0)) ** -0.5, doubt.shape)
    views = {
        View.PROBE: scale,
        View.GUEST: scale * USUAL_STRIDES * doubt,
        View.PROBE_ODDITY: (between(*PROBE_ODDITY_SPREAD) + 1) ** -0.5,
        View.GUEST_ODDITY: (between(*GUEST_ODDITY_SPREAD) + 1 / USUAL_STRIDES) ** -0.5,
    }
    of_sum, of_difference = np.split(np.array([views[view] for view in View], np.float32), 2, axis=1)
    return (of_sum + of_difference) / 2, (of_sum - of_difference) / 2
