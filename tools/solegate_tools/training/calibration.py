"""Fitting how rarely an impostor reaches a score, from trials on people held out of training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from solegate.arrays import Doubles, Floats
from solegate.errors import SolegateError
from solegate.models.calibration import Calibration

MAX_RARITY = 12.0
_RARITIES = np.r_[0:3:0.125, 3 : MAX_RARITY + 0.1 : 0.25]  # where the line has its corners
_GENUINE_QUANTILES = np.linspace(0.0025, 0.9975, 200)


@dataclass(frozen=True)
class Trials:
    genuine: Floats
    impostor: Floats
    pairs: int  # distinct pairs of people behind the impostor scores


@dataclass(frozen=True)
class Trained:
    """What a mat method's training yields."""

    files: Mapping[str, bytes]
    details: Mapping[str, Any]
    single: Trials
    joint: Trials  # two strides scored together


def exponential_tail(trials: Trials, rarities: Doubles) -> Doubles:
    """The score of each rarity, if every tenfold rarity takes the same rise in score. It suits most scores."""
    start = 1.5
    score = np.quantile(trials.impostor, 1 - 10**-start)
    excess = np.mean(np.maximum(trials.impostor - score, 0)) / max(np.mean(trials.impostor > score), 1e-9)
    rise = np.log(10) * excess * (1 + trials.pairs**-0.5)
    return np.where(rarities >= start, score + rise * (rarities - start), -np.inf)


def normal_tail(trials: Trials, rarities: Doubles) -> Doubles:
    """Each rarity's score on a normal tail. It suits PLDA's scores, but for the few pairs of people who walk alike.

    A small cohort misses kinds of feet, and strangers of one such kind look alike to its model. So the tail is widened:
    by 60% for 15 people, which held for each of 20 real cohorts of that size, and by 4% for 56. Past one in 100,000,
    lookalikes outnumber what a normal tail allows, so each further tenfold costs 60% more.
    """
    chances = np.array([0.05, 0.005])
    low, high = np.quantile(trials.impostor, 1 - chances)
    near, far = -ndtri(chances)
    deviation = (high - low) / (far - near) * (1 + 60 / trials.pairs)
    deviations = -ndtri(10 ** -(rarities + 0.6 * (rarities - 5).clip(0))) - near
    return np.where(deviations >= 0, low + deviation * deviations.clip(0), -np.inf)


def fit_calibration(trials: Trials, tail: Callable[[Trials, Doubles], Doubles] = exponential_tail) -> Calibration:
    """Fit the line from score to rarity. Each rarity takes the higher of the tail's score and the measured one.

    Scores of one pair of people go together, so it is the pairs that limit what was measured. By the rule of three,
    they vouch for a rate of three in their number.
    """
    measured = float(np.log10(max(trials.pairs / 3, 1)))
    fitted = tail(trials, _RARITIES)
    trusted = max(measured, _RARITIES[np.isfinite(fitted)][0])
    scores = np.maximum(fitted, np.quantile(trials.impostor, 1 - 10 ** -np.minimum(_RARITIES, trusted)))
    if not fitted[-1] > fitted[-2]:
        raise SolegateError("These people cannot be told apart. Check that each subject is a different person.")
    scores, first = np.unique(scores, return_index=True)  # where the line would stand upright, it takes the lower
    rarities = _RARITIES[first]
    genuine = np.interp(np.quantile(trials.genuine, _GENUINE_QUANTILES), scores, rarities)
    return Calibration(
        scores=tuple(scores),
        rarities=tuple(rarities),
        measured_rarity=round(measured, 2),
        genuine_rarities=tuple(genuine.round(2)),
    )
