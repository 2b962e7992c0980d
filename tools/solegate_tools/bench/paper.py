"""The footstep paper's method beside its peers, at the size of its first benchmark: 40 people with 40 strides each."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from scipy import ndimage
from skl2onnx import to_onnx
from sklearn.svm import SVC

from solegate.arrays import Doubles, Floats
from solegate.kernel.gaussian import gaussian
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.paper import SIGMA_MM, accumulated_pressure, sensor_image
from solegate.mat.stream import Block
from solegate.mat.stride import Stride
from solegate.models.folder import ModelFolder
from solegate.models.mat import MatModel
from solegate.models.session import Graph
from solegate_tools.bench.figures import Figure, speedup
from solegate_tools.bench.plain_paper import PlainPaper
from solegate_tools.simulator.doorway import LEAD_IN_S, Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.mat import train_mat
from solegate_tools.training.svm import GAMMA, Machines, add_machines

PEOPLE = STRIDES = 40
PAPER_KERNEL = (101, 101)


def run() -> Iterator[Figure]:
    doorway = Doorway(0)
    walks = {str(seed): [doorway.stride(Walker(seed)) for _ in range(STRIDES)] for seed in range(PEOPLE)}
    strides = [stride for walked in walks.values() for stride in walked]
    yield from _gaussian(accumulated_pressure(strides[0].first), doorway.geometry)
    plain = PlainPaper(strides, np.repeat(np.arange(PEOPLE), STRIDES))
    yield from _svms(plain.svms, plain.points)
    yield from _whole_stride(walks, plain, doorway)


def _gaussian(pressure: Floats, geometry: Geometry) -> Iterator[Figure]:
    image = sensor_image(pressure, geometry)
    exact = ndimage.gaussian_filter(image.astype(np.float64), SIGMA_MM, mode="constant", truncate=8)
    discs = np.array([gaussian(sensor_image(one, geometry), SIGMA_MM).ravel() for one in np.eye(len(pressure))])
    yield speedup(
        "Gaussian, sigma 14, 280 x 420, against OpenCV",
        lambda: gaussian(image, SIGMA_MM),
        lambda: cv2.GaussianBlur(image, PAPER_KERNEL, SIGMA_MM, borderType=cv2.BORDER_CONSTANT),
        at_least=4,
    )
    yield speedup(
        "Drawing and smoothing, against numpy on pre-blurred discs",
        lambda: gaussian(sensor_image(pressure, geometry), SIGMA_MM),
        lambda: pressure @ discs,
        at_least=2,
    )
    error = abs(gaussian(image, SIGMA_MM) - exact).max() / exact.max()
    yield Figure("Gaussian: largest error, of the exact peak", 100 * error, "%", at_most=0.5)


def _svms(svms: Sequence[SVC], points: Floats) -> Iterator[Figure]:
    weights = np.zeros((len(points), len(svms)))
    for column, svm in zip(weights.T, svms, strict=True):
        column[svm.support_] = svm.dual_coef_[0]
    machines, builder = Machines(weights, np.concatenate([svm.intercept_ for svm in svms])), GraphBuilder()
    ours = Graph(builder.finish(add_machines(builder, builder.input("point", 1, points.shape[1]), points, machines)))
    probe = (points[:1] + points[1:2]) / 2
    peers = {"skl2onnx": (_converted(svms, probe), 10), "stacked numpy": (_stacked(svms, probe), 2)}
    for name, (peer, target) in peers.items():
        yield speedup(f"40 SVMs, against {name}", lambda: ours(probe), peer, target)
    difference = max(abs(ours(probe) - peer()).max() for peer, _ in peers.values())
    yield Figure("40 SVMs: largest difference from either peer", difference, "", at_most=1e-3)


def _converted(svms: Sequence[SVC], probe: Floats) -> Callable[[], Doubles]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # it reads deprecated attributes
        graphs = [to_onnx(svm, probe, options={"zipmap": False}).SerializeToString() for svm in svms]
    sessions = [onnxruntime.InferenceSession(graph, options) for graph in graphs]
    return lambda: np.array([session.run(None, {"X": probe})[1][0, 0] for session in sessions])


def _stacked(svms: Sequence[SVC], probe: Floats) -> Callable[[], Doubles]:
    vectors = np.vstack([svm.support_vectors_ for svm in svms], dtype=np.float32)
    weights = np.hstack([svm.dual_coef_[0] for svm in svms], dtype=np.float32)
    biases, norms = np.concatenate([svm.intercept_ for svm in svms]), np.sum(vectors**2, axis=1)
    starts, point = np.cumsum([0, *(len(svm.support_) for svm in svms[:-1])]), probe[0]
    return lambda: (
        np.add.reduceat(weights * np.exp(GAMMA * (2 * (vectors @ point) - norms - point @ point)), starts) + biases
    )


def _whole_stride(walks: dict[str, list[Stride]], plain: PlainPaper, doorway: Doorway) -> Iterator[Figure]:
    """Time a stride from samples to 40 scores, in the unit and in plain Python.

    Only the unit has to find the stride in the samples, and to tell left from right.
    """
    model = MatModel(ModelFolder(Path(), "", {"mat": train_mat(walks, "svm", simulated=True)}))
    templates = np.array([model.template(walked[:1], [name]) for name, walked in walks.items()])
    left, right = Walker(0).stride(doorway.rng)
    treads = [left, right.moved(y_mm=doorway.geometry.spacing_mm, later_s=0.82 * left.duration_s)]
    counts, detector = doorway.play(treads), Detector(doorway.geometry)
    starts = [round((LEAD_IN_S + tread.start_s - 0.02) * doorway.geometry.rate_hz) for tread in treads]

    def ours() -> Floats:
        (stride,) = (crossing.stride for crossing in detector.feed(Block(counts)) if crossing.stride)
        return model.compare([model.describe(stride)], templates).score

    yield speedup(
        "A whole stride by svm, against the paper in plain Python", ours, lambda: plain.scores(counts, starts), 20
    )
    agreement = np.corrcoef(ours(), plain.scores(counts, starts))[0, 1]
    yield Figure("A whole stride: correlation of the two sets of scores", agreement, "", at_least=0.8)
