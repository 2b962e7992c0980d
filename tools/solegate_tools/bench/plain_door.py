"""The default method in numpy and scikit-learn, from samples to a decision. It is the unit's peer.

It does less than the unit: it trusts every two contacts to be a stride, repairs no sensor, tells no left from right and
knows no lookalikes. scikit-learn only fits, because its checks of each input would take longer than the sums.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from solegate.arrays import Counts, Floats, Indices
from solegate.mat.features import HALF_LENGTH_MM, HALF_WIDTH_MM, ROLL_BLUR_MM, ROLL_MM
from solegate.mat.prints import PHASES, shares
from solegate.mat.stride import Stride
from solegate.models.plda import NEAR
from solegate_tools.bench.plain_tracker import PlainTracker
from solegate_tools.training.discriminant import DIMENSIONS
from solegate_tools.training.plda import COMPONENTS, FEATURES

Walks = Sequence[Sequence[Stride]]  # the strides of each person

_TOUCHED_N, _STANCE, _NEEDED_RARITY = 8, 0.01, 3
_ACROSS_MM = np.linspace(-HALF_WIDTH_MM, HALF_WIDTH_MM, FEATURES.across, dtype=np.float32)
_ALONG_MM = np.linspace(-HALF_LENGTH_MM, HALF_LENGTH_MM, FEATURES.along, dtype=np.float32)
_ROLLS_MM = np.linspace(*ROLL_MM, FEATURES.rolls, dtype=np.float32)[:, None]
_IMPULSE_SHARES, _EDGES = np.array([0.005, 0.995]), np.linspace(0, 1, PHASES + 1)


class PlainDoor:
    def __init__(self, cohort: Walks, enrolled: Walks, rows: Indices, rest: Counts) -> None:
        """Fit to the cohort, and make a gallery with one of the `enrolled` in each of `rows`. None of this is timed."""
        geometry = cohort[0][0].geometry
        self._tracker, self._steps = PlainTracker(geometry, rest), list[Floats]()
        self._sensors_mm = np.asarray(geometry.sensors_mm @ [1, 1j], np.complex64)
        features = np.vstack([self._features(_forces(stride)) for walked in cohort for stride in walked])
        people = np.repeat(np.arange(len(cohort)), [2 * len(walked) for walked in cohort])
        pca = PCA(COMPONENTS).fit(features)
        lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.1).fit(pca.transform(features), people)
        self._mean, self._axes = pca.mean_, (pca.components_.T @ lda.scalings_[:, :DIMENSIONS]).astype(np.float32)
        templates = [np.mean([self._describe(_forces(stride)) for stride in walked], axis=0) for walked in enrolled]
        self._gallery = np.ascontiguousarray(np.array(templates)[rows].swapaxes(0, 1))  # (feet, guests, dimensions)
        self._squares = np.vecdot(self._gallery, self._gallery)
        self._rarities = np.linspace(0, 4, 50)
        self._corners = np.quantile(self._scores(0 * templates[0]), 1 - 10**-self._rarities)

    def feed(self, counts: Counts) -> tuple[int, bool] | None:
        """Take in scans. If they end a stride, return the row that it matches best, and whether that is enough."""
        self._steps += map(_force, self._tracker.take(counts))
        if len(self._steps) < 2:
            return None
        scores, self._steps = self._scores(self._describe(self._steps)), []
        best = int(scores.argmax())
        return best, np.interp(scores[best], self._corners, self._rarities) >= _NEEDED_RARITY

    def _features(self, steps: Sequence[Floats]) -> Floats:
        """A blurred film of each step in its foot's own frame, with its load and its centre of pressure."""
        phases = np.array([_in_phases(force_n) for force_n in steps])
        peaks, load_n = phases.max(axis=1, keepdims=True), phases.sum(axis=2)
        weight = np.sqrt(peaks[:, 0])
        weight /= weight.sum(axis=1, keepdims=True)
        offset = self._sensors_mm - (weight @ self._sensors_mm)[:, None]
        place = offset * np.exp(-0.5j * np.angle(-np.vecdot(weight, offset * offset)))[:, None]
        path_mm = phases @ place[..., None].view(np.float32) / (load_n[..., None] + 1)
        rolls = _bell(path_mm[:, None, :, 1] - _ROLLS_MM, ROLL_BLUR_MM) * load_n[:, None]
        frames = np.concatenate([phases, peaks, rolls / (rolls.sum(axis=2, keepdims=True) + 20) @ phases], axis=1)
        across = _bell(place.real[..., None] - _ACROSS_MM, FEATURES.blur_mm)
        along = _bell(place.imag[..., None] - _ALONG_MM, FEATURES.blur_mm)
        film = np.sqrt(frames) @ (across[..., None] * along[:, :, None]).reshape(*place.shape, -1)
        return np.concatenate([part.reshape(len(steps), -1) for part in (film, np.sqrt(load_n), path_mm / 10)], axis=1)

    def _describe(self, steps: Sequence[Floats]) -> Floats:
        return np.asarray((self._features(steps) - self._mean) @ self._axes)

    def _scores(self, feet: Floats) -> Floats:
        distances = self._squares + (self._gallery @ (-2 * feet[..., None]))[..., 0]
        distances += NEAR + np.vecdot(feet, feet)[:, None]
        return np.asarray(-np.log(distances[0] * distances[1]))


def _forces(stride: Stride) -> list[Floats]:
    return [step.force_n for step in stride.steps]


def _force(changes_n: Floats) -> Floats:
    """A contact's force, free of hum and drift, from its first touch to its last."""
    force_n = changes_n.cumsum(axis=0)
    quiet = np.argsort(abs(force_n.sum(axis=0)))[: force_n.shape[1] // 2]
    force_n -= force_n[:, quiet].mean(axis=1, keepdims=True)
    force_n -= np.linspace(0, 1, len(force_n), dtype=np.float32)[:, None] * force_n[-1]
    force_n = force_n.clip(0) * (force_n.max(axis=0) > _TOUCHED_N)
    load_n = force_n.sum(axis=1)
    loaded = np.flatnonzero(load_n > _STANCE * load_n.max())
    return np.asarray(force_n[loaded[0] : loaded[-1] + 1])


def _in_phases(force_n: Floats) -> Floats:
    impulse = force_n.sum(axis=1).cumsum()
    start, end = np.interp(_IMPULSE_SHARES * impulse[-1], impulse, np.arange(1, len(impulse) + 1))
    return shares(start + (end - start) * _EDGES, len(force_n)) @ force_n


def _bell(distance_mm: Floats, width_mm: float) -> Floats:
    return np.asarray(np.exp(np.maximum(distance_mm * distance_mm * (-0.5 / width_mm**2), -20)))
