"""Trials of the default method on people whom it was fitted without."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solegate.arrays import Floats
from solegate.models.plda import USUAL_STRIDES, make_queries, make_template, score_feet
from solegate_tools.parallel import each
from solegate_tools.training.calibration import Trials
from solegate_tools.training.discriminant import Person, fit_discriminant

MIN_GROUPS, MAX_GROUPS = 6, 12
ATTEMPTS = (1, 2)  # strides that are scored together


def held_out_trials(people: Sequence[Person], damping: float) -> tuple[Trials, Trials]:
    """Score people on models that were fitted without them. Returns trials of one stride, and of two scored jointly.

    The highest impostor scores come from a few pairs who walk alike, so as many pairs as possible must meet. People
    are dealt into groups, and every two groups meet under a model that was fitted to the rest.
    """
    count = int(np.clip(len(people) // 2, MIN_GROUPS, MAX_GROUPS))
    groups = [people[n::count] for n in range(count)]

    def meet(numbers: tuple[int, int]) -> list[tuple[Floats, Floats]]:
        rest = [person for n, group in enumerate(groups) if n not in numbers for person in group]
        discriminant = fit_discriminant(rest, damping)
        ours, theirs = ([discriminant.describe(person.feet) for person in groups[n]] for n in numbers)
        return [_scores(ours, theirs, strides) for strides in ATTEMPTS]

    meetings = each(meet, combinations(range(count), 2), "Calibrating")
    pairs = sum(len(ours) * len(theirs) for ours, theirs in combinations(groups, 2))
    single, joint = (
        Trials(np.concatenate([own for own, _ in scores]), np.concatenate([other for _, other in scores]), pairs)
        for scores in zip(*meetings, strict=True)
    )
    return single, joint


def _scores(ours: list[Floats], theirs: list[Floats], strides: int) -> tuple[Floats, Floats]:
    """Genuine and impostor scores. People enrol on their earliest strides, and pose as each one of the other group."""
    everyone = ours + theirs
    is_ours = np.arange(len(everyone)) < len(ours)
    enrolled = [min(USUAL_STRIDES, len(own) - max(ATTEMPTS)) for own in everyone]
    templates = np.array([make_template(own[:count]) for own, count in zip(everyone, enrolled, strict=True)])
    genuine, impostor = [], []
    for number, own in enumerate(everyone):
        queries = make_queries(sliding_window_view(own, strides, axis=0).mean(axis=-1))
        scores = score_feet(queries, templates).sum(axis=0)
        genuine.append(scores[enrolled[number] :, number])
        impostor.append(scores[:, is_ours != is_ours[number]].ravel())
    return np.concatenate(genuine), np.concatenate(impostor)
