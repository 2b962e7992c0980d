"""Trials of the default method on people whom it was fitted without."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil

import numpy as np

from solegate.arrays import Floats
from solegate.models.plda import USUAL_STRIDES, make_queries, make_template, score_feet
from solegate_tools.parallel import each
from solegate_tools.training.calibration import Trials
from solegate_tools.training.discriminant import Discriminant, Group, Person, fit_discriminant
from solegate_tools.training.panels import deal

MIN_GROUPS, MAX_GROUPS = 6, 12
MOST_RIVALS = 48  # of another group, whom one person poses as. So up to 576 people, everyone meets nearly everyone.


def into_groups(people: Sequence[Person]) -> list[Group]:
    count = int(np.clip(len(people) // 2, MIN_GROUPS, MAX_GROUPS))
    return [Group.of(hand) for hand in deal(people, count)]


def held_out_trials(groups: Sequence[Group], damping: float) -> tuple[Trials, Trials]:
    """Score people on models that were fitted without them. Returns trials of one stride, and of two scored jointly.

    The highest impostor scores come from a few pairs who walk alike, so many pairs must meet. Every two groups meet
    under a model that was fitted to the rest.
    """
    hands = ceil(max(len(group.people) for group in groups) / MOST_RIVALS)

    def meet(pair: tuple[Group, Group]) -> list[tuple[Trials, Trials]]:
        discriminant = fit_discriminant([group for group in groups if group not in pair], damping)
        ours, theirs = (deal(group.people, hands) for group in pair)
        return [_trials(discriminant, *rivals) for rivals in zip(ours, theirs, strict=True)]

    meetings = each(meet, combinations(groups, 2), "Calibrating")
    single, joint = zip(*(trials for meeting in meetings for trials in meeting), strict=True)
    return Trials.of_all(single), Trials.of_all(joint)


def _trials(discriminant: Discriminant, ours: Sequence[Person], theirs: Sequence[Person]) -> tuple[Trials, Trials]:
    """Trials of one stride and of two. People enrol on their earliest strides, and pose as each of the other side."""
    everyone = [discriminant.describe(person.feet) for person in (*ours, *theirs)]
    enrolled = np.array([min(USUAL_STRIDES, len(own) - 2) for own in everyone])
    templates = np.array([make_template(own[:count]) for own, count in zip(everyone, enrolled, strict=True)])
    is_ours = np.arange(len(everyone)) < len(ours)

    def score(attempts: Sequence[Floats]) -> Trials:
        walkers = np.repeat(np.arange(len(attempts)), [len(own) for own in attempts])
        is_probe = np.concatenate([np.arange(len(own)) for own in attempts]) >= enrolled[walkers]
        scores = score_feet(np.concatenate([make_queries(own) for own in attempts]), templates).sum(axis=0)
        impostor = scores[is_ours[walkers, None] != is_ours]
        return Trials(scores[is_probe, walkers[is_probe]], impostor, len(ours) * len(theirs))

    return score(everyone), score([(own[:-1] + own[1:]) / 2 for own in everyone])
