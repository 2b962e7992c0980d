"""Discs that are wired backwards. A foot can only press, so one step shows them."""

from dataclasses import dataclass

import numpy as np

from solegate.arrays import Floats, Indices, Mask
from solegate.mat.geometry import Geometry
from solegate.mat.response.crosstalk import LOUD, MOST_CROSSTALK
from solegate.mat.response.response import adjacency

_FIRM = 5  # standard deviations of the random walk of a sensor's noise, and twice what counts as a touch
_ONE_SIDED = 3  # times as far to one side of zero as to the other
_UNEVEN_ECHO = 3  # times the median echo, as discs differ in gain
_BORNE = 0.25  # of the highest peak of a contact, which no echo reaches
_WITNESSES = 2  # strides in a row that must disagree with what is known of a disc


@dataclass(frozen=True, eq=False)
class Signs:
    """Which way each sensor of a mat went in one contact. Most were not touched, and went neither way."""

    fell: Mask
    echoed: Mask  # it fell, but by no more than negative crosstalk explains
    borne: Mask  # it went so far, either way, that it must have borne the foot


def read_signs(read_n: Floats, walk_n: Floats, geometry: Geometry) -> Signs:
    """`read_n` is (frames, sensors), and ends at zero. `walk_n` is how far each sensor's noise may have strayed."""
    high_n, low_n, firm_n = read_n.max(axis=0), -read_n.min(axis=0), _FIRM * walk_n
    rose = high_n > np.maximum(firm_n, _ONE_SIDED * low_n)
    dipped = low_n > firm_n
    echoed = dipped & (low_n < _echo_n(read_n, low_n, ~rose, geometry)) if dipped.any() else dipped
    size_n = np.maximum(high_n, low_n)
    return Signs(dipped & ~echoed & (low_n > _ONE_SIDED * high_n), echoed, size_n > _BORNE * size_n.max())


def _echo_n(read_n: Floats, low_n: Floats, idle: Mask, geometry: Geometry) -> Floats:
    """How far crosstalk may have pulled each sensor down. Unlike a wrong wire, it pulls on all those beside a print."""
    around_n: Floats = (read_n.clip(0) @ adjacency(geometry)).max(axis=0)
    beside = idle & (around_n > LOUD * abs(read_n).max())
    shares = np.sort(low_n[beside] / around_n[beside])
    echoes = shares[shares < MOST_CROSSTALK]
    return around_n * (_UNEVEN_ECHO * float(echoes[len(echoes) // 2]) if len(echoes) else 0)


class Polarity:
    """Remembers which discs are backwards, for the contacts and the touches that are too faint to show it."""

    def __init__(self, signs: Floats) -> None:
        self.signs = signs  # (mats, sensors): -1 for a backwards disc. The kernel reads this very array.
        self._doubts = np.zeros(self.signs.shape, int)

    @property
    def backwards(self) -> Indices:
        return np.flatnonzero(self.signs < 0)

    def note_step(self, mat: int, signs: Signs) -> None:
        """Take the evidence of a step of a good stride. `signs` are of its readings with the known polarity undone."""
        self._doubts[mat] = np.where(signs.borne, (self._doubts[mat] + 1) * signs.fell, self._doubts[mat])
        turned = self._doubts[mat] >= _WITNESSES
        self.signs[mat, turned] *= -1
        self._doubts[mat, turned] = 0
