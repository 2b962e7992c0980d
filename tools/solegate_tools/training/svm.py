"""Training the paper's method: PCA on each foot, then an RBF SVM for each subject against everyone else.

In a cohort larger than the paper's, "everyone else" is the rest of a panel of people.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from solegate.arrays import Doubles, Floats, Indices, Mask
from solegate.errors import SolegateError
from solegate.mat.paper import SAMPLES, stride_features
from solegate.mat.stride import Stride
from solegate.models.svm import GRAPH
from solegate_tools.parallel import each
from solegate_tools.training.calibration import Trained, Trials
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.panels import panels

COMPONENTS = 140
# The paper gives neither. On features of total variance 1, the error rate is flat for a factor of 4 round this gamma.
GAMMA, PENALTY = 0.5, 1.0
FOLDS = 5
MIN_PEOPLE, MIN_STRIDES = 3, 3
PANEL = 150  # people; the paper had 127
MAX_STRIDES = 12_000  # of one panel: the kernel matrix grows as its square, to 1.2 GB here; the paper had 9,990


@dataclass(frozen=True)
class Projection:
    """Projects `stride_features` to the paper's 282 features: each foot's components, then length and angle."""

    mean: Floats
    axes: Floats  # (2, SAMPLES, components)
    gait_scale: Floats

    def __call__(self, features: Floats) -> Floats:
        left, right, gait = np.split(features - self.mean, [SAMPLES, 2 * SAMPLES], axis=1)
        return np.hstack([left @ self.axes[0], right @ self.axes[1], gait * self.gait_scale])


@dataclass(frozen=True)
class Machines:
    """Every subject's SVM, over the training strides."""

    weights: Doubles  # (strides, subjects); zero unless the stride is a support vector
    biases: Doubles


@dataclass(frozen=True)
class Panel:
    """The SVMs of some people against each other, and their trials."""

    points: Floats
    machines: Machines
    single: Trials
    joint: Trials


def train_svm(strides: Mapping[str, Sequence[Stride]]) -> Trained:
    counts = np.array([len(walked) for walked in strides.values()])
    members = [np.sort(panel) for panel in panels(np.argsort(counts, kind="stable").tolist(), PANEL)]
    if np.sum(counts >= MIN_STRIDES) < MIN_PEOPLE or max(counts[panel].sum() for panel in members) > MAX_STRIDES:
        raise SolegateError(
            f"svm needs {MIN_PEOPLE} people with {MIN_STRIDES} strides each, and takes {MAX_STRIDES:,} strides at "
            f"most for every {PANEL} people. There are {counts.sum():,} strides of {len(counts)} people."
        )
    features = np.array(each(stride_features, [one for walked in strides.values() for one in walked], "Smoothing"))
    projection = fit_projection(features)
    by_person = np.split(projection(features), counts.cumsum()[:-1])
    fitted = each(lambda panel: _fit_panel([by_person[person] for person in panel]), members, "Fitting each panel")

    graph = GraphBuilder()
    probe = _add_projection(graph, projection)
    answers = graph.op(
        "Concat", *(add_machines(graph, probe, panel.points, panel.machines) for panel in fitted), axis=1
    )
    onnx = graph.finish(graph.op("Gather", answers, np.argsort(np.concatenate(members)), axis=1))
    single, joint = Trials.of_all([panel.single for panel in fitted]), Trials.of_all([panel.joint for panel in fitted])
    return Trained({GRAPH: onnx}, {"components": projection.axes.shape[2]}, single, joint)


def _fit_panel(by_person: Sequence[Floats]) -> Panel:
    points = np.concatenate(by_person)
    owners = np.repeat(np.arange(len(by_person)), [len(own) for own in by_person])
    kernel = rbf_kernel(points.astype(np.float64), gamma=GAMMA)
    return Panel(points, fit_machines(kernel, owners), *_trials(kernel, owners))


def fit_projection(features: Floats) -> Projection:
    *feet, gait = np.split(features, [SAMPLES, 2 * SAMPLES], axis=1)
    components = min(COMPONENTS, len(features) - 1)
    fits = [PCA(components, random_state=0).fit(foot) for foot in feet]
    spread = np.sqrt(sum(fit.explained_variance_.sum() for fit in fits))
    if not spread > 1e-4 * features[:, :-2].max():
        raise SolegateError("Every stride is the same. List each recording once.")
    # Length and angle each weigh as much as an average component. Neither is known to better than 1 mm or 1 degree.
    gait_scale = 1 / (np.maximum(gait.std(axis=0), 1) * (2 * components) ** 0.5)
    return Projection(features.mean(axis=0), np.stack([fit.components_.T for fit in fits]) / spread, gait_scale)


def fit_machines(kernel: Doubles, owners: Indices) -> Machines:
    def fit(subject: int) -> tuple[Doubles, float]:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svm = SVC(C=PENALTY, kernel="precomputed", class_weight="balanced").fit(kernel, owners == subject)
        weights = np.zeros(len(owners))
        weights[svm.support_] = svm.dual_coef_[0]
        return weights, svm.intercept_[0]

    weights, biases = zip(*each(fit, np.unique(owners).tolist(), "Fitting SVMs"), strict=True)
    return Machines(np.column_stack(weights), np.array(biases))


def add_machines(graph: GraphBuilder, probe: str, points: Floats, machines: Machines) -> str:
    """Add every SVM to the graph, and return the name of their answers.

    The SVMs share most of their support vectors, so the kernel is taken once for each vector.
    """
    used = machines.weights.any(axis=1)
    vectors = points[used]
    near = graph.op("Gemm", probe, 2 * GAMMA * vectors.T, -GAMMA * np.sum(vectors**2, axis=1))
    own = graph.op("Mul", graph.op("ReduceSumSquare", probe, axes=[1]), GAMMA)
    return graph.op("Gemm", graph.op("Exp", graph.op("Sub", near, own)), machines.weights[used], machines.biases)


def _add_projection(graph: GraphBuilder, projection: Projection) -> str:
    centred = graph.op("Sub", graph.input("features", "strides", len(projection.mean)), projection.mean)
    left, right, gait = (graph.op("Slice", centred, [n * SAMPLES], [(n + 1) * SAMPLES], [1]) for n in range(3))
    feet = (graph.op("MatMul", foot, axes) for foot, axes in zip((left, right), projection.axes, strict=True))
    return graph.op("Concat", *feet, graph.op("Mul", gait, projection.gait_scale), axis=1)


def _trials(kernel: Doubles, owners: Indices) -> tuple[Trials, Trials]:
    """Scores of single strides and of two in a row. An impostor is always someone whom the SVM never saw."""
    genuine = np.full(len(owners), np.nan)
    impostor = np.full((len(owners), owners.max() + 1), np.nan)
    for strangers, unseen in _folds(owners):
        seen = ~(strangers | unseen)
        subjects = np.unique(owners[seen])
        machines = fit_machines(kernel[np.ix_(seen, seen)], owners[seen])
        scores = np.full(impostor.shape, np.nan)
        scores[:, subjects] = kernel[:, seen] @ machines.weights + machines.biases
        impostor[strangers] = scores[strangers]
        genuine[unseen & ~strangers] = scores[np.arange(len(owners)), owners][unseen & ~strangers]
    walkers, guests = np.nonzero(np.isfinite(impostor))
    pairs = len(np.unique(np.minimum(owners[walkers], guests) * len(owners) + np.maximum(owners[walkers], guests)))
    same_person = owners[1:] == owners[:-1]
    joint = [((scores[1:] + scores[:-1]) / 2)[same_person] for scores in (genuine, impostor)]
    return Trials(_known(genuine), _known(impostor), pairs), Trials(_known(joint[0]), _known(joint[1]), pairs)


def _folds(owners: Indices) -> Iterator[tuple[Mask, Mask]]:
    """Yield each fold's masks of the strides to leave out: all of some people's, and a fifth of each person's.

    Someone with too few strides keeps that fifth.
    """
    counts = np.bincount(owners)
    fifth = np.concatenate([np.arange(count) * FOLDS // count for count in counts])
    for fold in range(FOLDS):
        yield owners % FOLDS == fold, (fifth == fold) & (counts[owners] >= MIN_STRIDES)


def _known(scores: Doubles) -> Floats:
    return np.asarray(scores[np.isfinite(scores)], np.float32)
