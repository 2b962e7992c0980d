"""Keeping what each pair of mats has learnt in the store, and reporting it."""

from contextlib import suppress

import numpy as np
from pydantic import ValidationError

from solegate.mat.geometry import Geometry
from solegate.mat.response.learnt import LearntResponse
from solegate.protocol.learnt import MatLearnt
from solegate.store.database import Database, StoreFault

_UNEVEN = 0.1


def load_learnt(database: Database, pair: int, geometry: Geometry) -> LearntResponse:
    """What is stored, if it can be read and is of this geometry. Otherwise the mats learn it again."""
    with suppress(ValidationError, StoreFault):
        learnt = LearntResponse.model_validate_json(database.get(_name(pair)) or "")
        if learnt.geometry == geometry:
            return learnt
    return LearntResponse(geometry=geometry)


def save_learnt(database: Database, pair: int, learnt: LearntResponse) -> None:
    database.set(_name(pair), learnt.model_dump_json())


def report_learnt(database: Database, geometry: Geometry, pairs: int = 1) -> list[MatLearnt]:
    """Report each pair that has had traffic. This reads the store, so that a stopped unit tells the same."""
    stored = (load_learnt(database, pair, geometry) for pair in range(pairs))
    return [_report(pair, learnt) for pair, learnt in enumerate(stored) if learnt.crossings]


def _report(pair: int, learnt: LearntResponse) -> MatLearnt:
    response, first = learnt.response(), pair * learnt.geometry.channels
    uneven = np.flatnonzero(abs(response.gain - 1) > _UNEVEN).tolist()
    return MatLearnt(
        pair=pair,
        crossings=learnt.crossings,
        comparisons=learnt.comparisons,
        backwards=[first + channel for channel in learnt.backwards],
        level_percent=[round(100 * level) for level in response.level],
        gain_percent={first + channel: round(100 * response.gain.flat[channel]) for channel in uneven},
        crosstalk_percent=round(100 * learnt.crosstalk, 1),
        removed_crosstalk_percent=round(100 * response.crosstalk, 1),
        spread_percent=round(100 * response.spread, 1),
    )


def _name(pair: int) -> str:
    return f"mat_response:{pair}"
