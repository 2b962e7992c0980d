"""Error rates as functions of scores. NaN stands for a failed capture, which matches nobody."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from solegate.arrays import Doubles, Floats, Indices, Mask

RESAMPLES = 400
TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% confidence interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"({percent(self.low)[:-1]} to {percent(self.high)[:-1]})"

    def __str__(self) -> str:
        return f"{percent(self.value)} {self.interval}"


@dataclass(frozen=True)
class Comparisons:
    """Scores, each with the number of the person who gave the probe and of the guest it was compared with."""

    scores: Floats
    walkers: Indices
    guests: Indices

    @property
    def genuine(self) -> Mask:
        return np.equal(self.walkers, self.guests)

    def where(self, kept: Mask) -> "Comparisons":
        return Comparisons(self.scores[kept], self.walkers[kept], self.guests[kept])


def percent(share: float) -> str:
    return f"{share:.{2 if share < 0.00995 else 1}%}" if 0 < share < 0.9995 else f"{share:.0%}"


def error_curve(comparisons: Comparisons) -> tuple[Doubles, Doubles]:
    """The shares of false matches and of false non-matches, at each threshold from the lowest up."""
    return _curve(_levels(comparisons.scores), comparisons.genuine, np.ones(len(comparisons.scores)))


def equal_error_rate(comparisons: Comparisons) -> Estimate:
    """The equal error rate: the least that a real threshold can hold both errors to. Nothing is interpolated."""
    genuine, levels = comparisons.genuine, _levels(comparisons.scores)
    # Only a threshold at a genuine score can be the best, and equal comparisons need counting just once.
    levels = np.searchsorted(np.unique(levels[genuine & (levels > 0)]), levels, side="right")
    (levels, walkers, guests), counts = _tally(levels, comparisons.walkers, comparisons.guests)

    def rate(weights: Doubles) -> float:
        return float(np.maximum(*_curve(levels, walkers == guests, counts * weights)).min())

    resampled = [rate(weights) for weights in _resample_people(walkers, guests)]
    return _estimate(rate(np.ones(len(counts))), resampled, int(genuine.sum()))


def share(flags: Mask, walkers: Indices, guests: Indices | None = None) -> Estimate:
    (hits, walkers, guests), counts = _tally(flags, walkers, walkers if guests is None else guests)
    with np.errstate(invalid="ignore"):
        resampled = [weights @ (hits * counts) / (weights @ counts) for weights in _resample_people(walkers, guests)]
    return _estimate(float(flags.mean()), resampled, len(flags))


def ranks(scores: Floats, own: Indices) -> Doubles:
    """Where each probe's own guest stands in its row of scores. A tie counts against them."""
    genuine = scores[np.arange(len(own)), own]
    return np.where(np.isnan(genuine), np.inf, (scores >= genuine[:, None]).sum(axis=1))


def match_curve(all_ranks: Doubles, guests: int) -> Doubles:
    """The CMC: the share of probes whose guest is among the first 1, 2, ... of the gallery."""
    return np.array([np.mean(all_ranks <= rank) for rank in range(1, guests + 1)])


def _levels(scores: Floats) -> Indices:
    """Number the scores in rising order: 0 for a failure, then 1, 2, ... for each distinct score."""
    return np.where(np.isnan(scores), 0, np.unique(scores, return_inverse=True)[1] + 1)


def _curve(levels: Indices, genuine: Mask, weights: Doubles) -> tuple[Doubles, Doubles]:
    impostors, guests = (np.bincount(levels, weights * kind).cumsum() for kind in (~genuine, genuine))
    with np.errstate(invalid="ignore"):
        return 1 - impostors / impostors[-1], guests / guests[-1]


def _tally(*columns: Indices | Mask) -> tuple[tuple[Indices, ...], Indices]:
    """The distinct rows of these columns, and how often each occurs."""
    shape = [int(column.max()) + 1 for column in columns]
    rows, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    return np.unravel_index(rows, shape), counts


def _resample_people(walkers: Indices, guests: Indices) -> Iterator[Doubles]:
    """Yield each row's weight in each resampling of people. Not of trials, because one person's fail together."""
    people, (walkers, guests) = np.unique([walkers, guests], return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(people), np.full(len(people), 1 / len(people)), RESAMPLES)
    for drawn in draws.astype(np.float64):
        yield drawn[walkers] * np.where(walkers == guests, 1, drawn[guests])


def _estimate(value: float, resampled: ArrayLike, trials: int) -> Estimate:
    """Give a value its 95% interval from the resampled values.

    A bootstrap of no errors finds none, so the interval is never narrower than Clopper and Pearson's.
    """
    hits = value * trials
    low, high = np.nanquantile(np.asarray(resampled, np.float64), TAILS)
    exact_low = betaincinv(hits, trials - hits + 1, TAILS[0]) if value > 0 else 0
    exact_high = betaincinv(hits + 1, trials - hits, TAILS[1]) if value < 1 else 1
    return Estimate(value, float(min(low, exact_low)), float(max(high, exact_high)))
