"""Training the default method."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
from scipy.linalg import eigh

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.mat.features import Features
from solegate.mat.stride import Stride
from solegate.models.plda import PLDA_GRAPH, View
from solegate.models.repair import REPAIR_GRAPH
from solegate.models.session import Graph
from solegate_tools.training import pace
from solegate_tools.training.calibration import Trained
from solegate_tools.training.discriminant import Discriminant, Person, fit_discriminant, scatter
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.held_out import held_out_trials, into_groups
from solegate_tools.training.repair import train_repair
from solegate_tools.training.subjects import Subject, by_batch, find_subjects, for_everyone

MIN_PEOPLE, MIN_STRIDES = 6, 3
OTHER_SIZES = (0.9, 1.1)  # a cohort has few very small or large feet, so everyone also walks in other sizes
# Chosen by cross-validation on real feet. docs/accuracy.md says whose.
FEATURES = Features(frames=20, rolls=8, across=5, along=11, blur_mm=27, load_scale=1.5)
UNFAMILIAR = 25  # the oddest real stride lay 15 out, for a cohort of 15 who all had healthy feet
COMPONENTS = 320
DAMPING = 0.075  # times the mean variance of a feature between one person's steps


def train_plda(strides: Mapping[str, Sequence[Stride]]) -> Trained:
    cohort = [walked for walked in strides.values() if len(walked) >= MIN_STRIDES]
    if len(cohort) < MIN_PEOPLE:
        raise SolegateError(
            f"Only {len(cohort)} people have {MIN_STRIDES} good strides, and training needs {MIN_PEOPLE}. Record more."
        )
    rng = np.random.default_rng(0)
    geometry = cohort[0][0].geometry
    steps = [[step for stride in walked for step in stride.steps] for walked in cohort]
    repair = train_repair([step for own in steps for step in own], geometry, rng)
    subjects = find_subjects(steps, geometry, FEATURES, Graph(repair), rng)
    pace_seen, variance = _variation(subjects)
    basis = _principal_axes(subjects, pace_seen)
    groups = into_groups(
        for_everyone(lambda subject: _project(subject, pace_seen, basis), subjects, "Projecting steps")
    )
    single, joint = held_out_trials(groups, DAMPING * variance)
    projection = _graph(basis, fit_discriminant(groups, DAMPING * variance))
    details = {"features": asdict(FEATURES), "unfamiliar": UNFAMILIAR}
    return Trained({REPAIR_GRAPH: repair, PLDA_GRAPH: projection}, details, single, joint)


def _variation(subjects: Sequence[Subject]) -> tuple[Floats, float]:
    """How one person's steps vary, on average: the change with their pace, and the variance of a feature."""

    def vary(subject: Subject) -> tuple[Floats, float]:
        feet = subject.feet()
        return pace.seen_in(feet), float(feet.var(axis=0).mean())

    slopes, variances = zip(*for_everyone(vary, subjects, "Comparing each person's steps"), strict=True)
    if np.mean(variances) < 1e-6:
        raise SolegateError("Each person's strides are all the same. List each recording once.")
    return np.mean(slopes, axis=0), float(np.mean(variances))


def _principal_axes(subjects: Sequence[Subject], pace_seen: Floats) -> Floats:
    """The principal axes of the features and of their changes with pace.

    Blurred films are redundant, so fewer columns lose nothing, and make the many fits that follow quick.
    """

    def spread_of(batch: Sequence[Subject]) -> Floats:
        usual = [subject.feet() for subject in batch]
        return scatter(
            [*usual, *(subject.changes(feet, pace_seen) for subject, feet in zip(batch, usual, strict=True))]
        )

    spread = sum(by_batch(spread_of, subjects, "Finding the main features"))
    return np.asarray(eigh(spread, subset_by_index=(FEATURES.width - COMPONENTS, FEATURES.width - 1))[1])


def _project(subject: Subject, pace_seen: Floats, basis: Floats) -> Person:
    feet = subject.feet()
    wide = np.array([feet, *map(subject.feet, OTHER_SIZES), subject.changes(feet, pace_seen)])
    narrow = (wide.reshape(-1, FEATURES.width) @ basis).reshape(*wide.shape[:-1], COMPONENTS)
    return Person(sizes=narrow[:-1], changes=narrow[-1])


def _graph(basis: Floats, discriminant: Discriminant) -> bytes:
    """Build the graph that does `Discriminant.describe` on the features of two steps.

    It tries each step as the left foot, and keeps the reading that is less odd.
    """
    graph = GraphBuilder()
    steps = graph.input("features", 2, FEATURES.width)
    mirrored = graph.op("Mul", graph.op("Gather", steps, FEATURES.mirror_order, axis=1), FEATURES.mirror_sign)
    centred = graph.op("Sub", graph.op("Concat", steps, mirrored, axis=0), basis @ discriminant.mean)
    places = graph.op("MatMul", centred, basis @ discriminant.axes)
    feet = np.array([[[2, 1]], [[3, 0]]])  # the first step is the mirrored one, or else the second
    same = graph.op("Mul", graph.op("Gather", places, feet), discriminant.same)
    other = graph.op("Mul", graph.op("Gather", places, feet[..., ::-1]), discriminant.other)
    readings = graph.op("Add", same, other)
    oddity = graph.op("ReduceL2", graph.op("Gather", readings, int(View.PROBE_ODDITY), axis=1), axes=[1, 2], keepdims=0)
    return graph.finish(graph.op("Gather", readings, graph.op("ArgMin", oddity, keepdims=0)))
