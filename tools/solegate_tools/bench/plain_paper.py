"""The footstep paper in plain numpy, scipy and scikit-learn: the peer that `bench.paper` times the unit against."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from solegate.arrays import Counts, Doubles, Floats, Indices
from solegate.mat import paper
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate_tools.training.svm import COMPONENTS, GAMMA, PENALTY

SCANS_PER_STEP = 2000
REST_SCANS = 320
PCA_STRIDES = 160  # enough for every component; the time to apply them is the same


class PlainPaper:
    def __init__(self, strides: Sequence[Stride], owners: Indices) -> None:
        """Fit the PCAs and SVMs. Training is not timed, so it takes its images from the unit's quicker code."""
        self._geometry: Geometry = strides[0].geometry
        sample = [paper.footprints(stride) for stride in strides[:: max(1, len(strides) // PCA_STRIDES)]]
        self._pcas = [
            PCA(COMPONENTS, svd_solver="full").fit([paper.align(feet[side], 1).ravel() for feet in sample])
            for side in range(2)
        ]
        self._spread = np.sqrt(sum(pca.explained_variance_.sum() for pca in self._pcas))
        batches = (strides[start : start + PCA_STRIDES] for start in range(0, len(strides), PCA_STRIDES))
        self.points = np.vstack([self._training_points(batch) for batch in batches])
        self.svms = [
            SVC(C=PENALTY, gamma=GAMMA, class_weight="balanced").fit(self.points, owners == owner)
            for owner in np.unique(owners)
        ]

    def scores(self, counts: Counts, starts: Sequence[int]) -> Doubles:
        """Score a stride's samples with every SVM. `starts` says where each step begins, and the left foot leads."""
        images, heels, angles = zip(*(self._step(counts, mat, start) for mat, start in enumerate(starts)), strict=True)
        length_mm = np.hypot(*(heels[1] - heels[0] + [self._geometry.spacing_mm, 0]))
        point = self._points([image.reshape(1, -1) for image in images], [[length_mm, np.degrees(np.diff(angles)[0])]])
        return np.array([svm.decision_function(point)[0] for svm in self.svms])

    def _step(self, counts: Counts, mat: int, start: int) -> tuple[Floats, Indices, float]:
        geometry = self._geometry
        channels = counts[:, mat * geometry.per_mat : (mat + 1) * geometry.per_mat]
        signal = channels[start : start + SCANS_PER_STEP] - channels[:REST_SCANS].mean(axis=0, dtype=np.float32)
        pressure = signal.cumsum(axis=0).sum(axis=0) / (geometry.counts_per_newton_per_s * geometry.rate_hz**2)
        image = ndimage.gaussian_filter(paper.sensor_image(pressure, geometry), paper.SIGMA_MM, mode="constant")
        middle = round(np.average(np.arange(len(image)), weights=np.sqrt(image.clip(0).sum(axis=1))))
        heel = np.array(np.unravel_index(image[:middle].argmax(), image.shape))
        toe = np.array(np.unravel_index(image[middle:].argmax(), image.shape)) + np.array([middle, 0])
        angle = np.arctan2(*(toe - heel)[::-1])
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return ndimage.affine_transform(image, turn, (heel + toe) / 2 - turn @ image.shape / 2, order=1), heel, angle

    def _training_points(self, strides: Sequence[Stride]) -> Floats:
        feet = [paper.footprints(stride) for stride in strides]
        images = [np.array([paper.align(pair[side], 1).ravel() for pair in feet]) for side in range(2)]
        return self._points(images, [paper.stride_features(stride)[-2:].tolist() for stride in strides])

    def _points(self, images: Sequence[Floats], gait: list[list[float]]) -> Floats:
        feet = [pca.transform(side) / self._spread for pca, side in zip(self._pcas, images, strict=True)]
        return np.hstack([*feet, np.divide(gait, [700, 150])], dtype=np.float32)  # to the size of a component
