"""Comparing an admitted guest's stride with their enrolled ones, to see what this mat did to it.

"Real" figures are of the CAD WALK steps on the default mat.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.prints import Prints, prints_of, sensor_share_mm2
from solegate.mat.stride import Stride
from solegate.mat.weight import mean_load_n

_AREA_PER_SPREAD = 8  # 1% to each of six neighbours makes a print about 8% larger
_SOLE_MM2 = 13_000  # about a sole's area, so that a typical pressure is 1
_ACROSS_MM, _ALONG_MM = np.linspace(-77, 77, 8), np.linspace(-165, 165, 16)  # the knots of a picture of a sole
_KNOT_MM = 16  # the radius of each
_DAMPING = 0.3  # keeps the picture at zero where no sensor fell
_SHOWN = 0.8  # real: the share of a disc's error that shows. The rest shifts and scales the print.
_FEWEST_ENROLLED = 3  # with fewer strides, the sensors have missed too much of the sole


@dataclass(frozen=True, eq=False)
class Difference:
    """How a stride differs from the guest's enrolled ones. Ratios are given as their logarithms."""

    level: Doubles  # (mats): of the load
    spread: float  # to each neighbour, that would explain the size of its prints
    gain: Doubles  # (mats, sensors): of each disc, against the rest of the print
    weight: Doubles  # the same shape: how much that says. It is 1 under a typical part of the sole.


def compare(stride: Stride, enrolled: Sequence[Stride]) -> Difference:
    """Compare an entering stride, whose first step is on the first mat."""
    usual_steps = [step for each in enrolled for step in each.steps]
    prints, usual = prints_of(stride.steps, stride.geometry), prints_of(usual_steps, stride.geometry)
    usual_n = np.median([mean_load_n(each.steps) for each in enrolled])
    level = np.log([mean_load_n([step]) / usual_n for step in stride.steps])
    spread = float(np.log(_area(prints)).mean() - np.log(_area(usual)).mean()) / _AREA_PER_SPREAD

    read, expected = _roots(prints), _expected_roots(prints, usual)
    # A disc that read nothing may be dead, and must not be taken for a weak one.
    weight = expected**2 * (read > 0) * (len(enrolled) >= _FEWEST_ENROLLED)
    gain = 2 * (read / np.maximum(expected, 1e-3) - 1).clip(-1, 1) / _SHOWN
    return Difference(level, spread, gain, weight)


def _area(prints: Prints) -> Floats:
    """How many sensors bear each step, as if they bore it evenly."""
    peak = prints.pressure_kpa.max(axis=1)
    return np.asarray(peak.sum(axis=1) ** 2 / np.vecdot(peak, peak))


def _roots(prints: Prints) -> Floats:
    """(steps, sensors): the root of each peak, against the mean over a sole. Its noise is the same everywhere."""
    peak = prints.pressure_kpa.max(axis=1)
    return np.asarray(np.sqrt(peak / peak.sum(axis=1, keepdims=True) * _SOLE_MM2 / sensor_share_mm2(prints.geometry)))


def _expected_roots(prints: Prints, usual: Prints) -> Doubles:
    """What each sensor should have read, from a smooth picture of the sole that is fitted to the usual steps.

    Left feet are mirrored onto right ones, which doubles the points that the picture rests on.
    """
    knots = _knots(usual, _sides(usual)).reshape(-1, len(_ACROSS_MM) * len(_ALONG_MM))
    picture = np.linalg.solve(knots.T @ knots + _DAMPING * np.eye(knots.shape[1]), knots.T @ _roots(usual).ravel())
    either = [(_knots(prints, np.array(sides)) @ picture).clip(0) for sides in ((1, -1), (-1, 1))]
    return np.asarray(min(either, key=lambda expected: float(np.square(expected - _roots(prints)).sum())))


def _sides(prints: Prints) -> Doubles:
    """1 or -1 for each step, and opposite for the two of a stride. A sole curves inwards at both its ends."""
    roots, (across_mm, along_mm) = _roots(prints), prints.place_mm.transpose(2, 0, 1)
    endness = along_mm**2 / np.average(along_mm**2, axis=1, weights=roots)[:, None] - 1
    first, second = (roots * across_mm * endness).sum(axis=1).reshape(-1, 2).T
    return np.where(first[:, None] > second[:, None], [1.0, -1.0], [-1.0, 1.0]).ravel()


def _knots(prints: Prints, sides: Doubles) -> Doubles:
    """(steps, sensors, knots): how near each sensor lay to each knot."""
    across = _nearness(prints.place_mm[..., 0, None] * sides[:, None, None] - _ACROSS_MM)
    along = _nearness(prints.place_mm[..., 1, None] - _ALONG_MM)
    return np.asarray(across[..., None] * along[..., None, :]).reshape(*across.shape[:2], -1)


def _nearness(distance_mm: Doubles) -> Doubles:
    return np.asarray(np.exp(-0.5 * np.minimum((distance_mm / _KNOT_MM) ** 2, 50)))
