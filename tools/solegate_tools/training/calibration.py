"""Fitting how rarely an impostor reaches a score, from trials on people held out of training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.models.calibration import Calibration

TAIL_RARITY = 1.5
MAX_RARITY = 12.0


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


def fit_calibration(trials: Trials) -> Calibration:
    impostor = trials.impostor.astype(np.float64)
    rarities = np.linspace(0, TAIL_RARITY, 7)
    scores = np.quantile(impostor, 1 - 10**-rarities)
    if not scores[-1] < impostor.max():
        raise SolegateError("These people cannot be told apart. Check that each subject is a different person.")
    per_decade = np.log(10) * np.mean(impostor[impostor > scores[-1]] - scores[-1]) * (1 + 1 / np.sqrt(trials.pairs))
    scores = np.append(scores, scores[-1] + per_decade * (MAX_RARITY - TAIL_RARITY))
    rarities = np.append(rarities, MAX_RARITY)
    genuine = np.interp(np.quantile(trials.genuine, np.linspace(0.0025, 0.9975, 200)), scores, rarities)
    return Calibration(
        scores=tuple(scores),
        rarities=tuple(rarities),
        measured_rarity=round(float(np.log10(trials.pairs)), 2),
        genuine_rarities=tuple(genuine.round(2)),
    )
