"""Fitting how rarely an impostor reaches a score, from trials on people held out of training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from solegate.arrays import Doubles, Floats
from solegate.errors import SolegateError
from solegate.models.calibration import MAX_RARITY, Calibration, measured_rarity

_RARITIES = np.r_[0:3:0.125, 3 : MAX_RARITY + 0.1 : 0.25]  # where the line has its corners
_GENUINE_QUANTILES = np.linspace(0.0025, 0.9975, 200)


@dataclass(frozen=True)
class Trials:
    genuine: Floats
    impostor: Floats
    pairs: int  # distinct pairs of people behind the impostor scores

    @classmethod
    def of_all(cls, parts: Sequence["Trials"]) -> "Trials":
        """Pool trials that have no pair of people in common."""
        genuine, impostor = [part.genuine for part in parts], [part.impostor for part in parts]
        return cls(np.concatenate(genuine), np.concatenate(impostor), sum(part.pairs for part in parts))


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

    It is fitted to the scores that one impostor in 10 to 100 reaches, which no single pair decides. A door finds
    such pairs in its own gallery, and from about 900 guests it measures the very rate that it needs.

    A small cohort vouches for less, so the tail is widened: by 60% for 15 people, and by 4% for 56.
    """
    chances = np.geomspace(0.1, 0.01, 8)
    deviation, centre = np.polyfit(-ndtri(chances), np.quantile(trials.impostor, 1 - chances), 1)
    near = -ndtri(0.05)
    beyond = -ndtri(10**-rarities) - near
    return np.where(beyond >= 0, centre + deviation * (near + beyond.clip(0) * (1 + 60 / trials.pairs)), -np.inf)


def fit_calibration(trials: Trials, tail: Callable[[Trials, Doubles], Doubles] = exponential_tail) -> Calibration:
    """Fit the line from score to rarity. Each rarity takes the higher of the tail's score and the measured one."""
    measured = measured_rarity(trials.pairs)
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
