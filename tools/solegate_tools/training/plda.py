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
    """Build the graph that does `Discriminant.describe` on the features of strides, as (strides, 2 steps, width).

    It tries each step as the left foot, and keeps the reading that is less odd.
    """
    graph = GraphBuilder()
    steps = graph.op("Reshape", graph.input("features", "strides", 2, FEATURES.width), [-1, FEATURES.width])
    plain, mirrored = _project_both_ways(graph, steps, basis @ discriminant.axes)
    dimensions = discriminant.axes.shape[1]
    places = graph.op("Reshape", graph.op("Concat", plain, mirrored, axis=1), [-1, 4, dimensions])
    places = graph.op("Sub", places, (basis @ discriminant.mean) @ (basis @ discriminant.axes))

    def views(feet: str, chosen: slice) -> str:
        own = graph.op("Unsqueeze", feet, [-3])
        other = graph.op("Gather", own, [1, 0], axis=-2)
        same = graph.op("Mul", own, discriminant.same[chosen])
        return graph.op("Add", same, graph.op("Mul", other, discriminant.other[chosen]))

    readings = graph.op("Gather", places, [[1, 2], [3, 0]], axis=1)  # the first step is mirrored, or else the second
    oddity_views = views(readings, slice(View.PROBE_ODDITY, View.PROBE_ODDITY + 1))
    oddity = graph.op("ReduceSumSquare", oddity_views, axes=[2, 3, 4], keepdims=0)
    feet = graph.op("GatherND", readings, graph.op("ArgMin", oddity, axis=1), batch_dims=1)
    return graph.finish(views(feet, slice(None)))


def _project_both_ways(graph: GraphBuilder, steps: str, axes: Floats) -> tuple[str, str]:
    """Project steps on the axes as they are, and mirrored.

    A mirror keeps the even part of the features and negates the odd part, so both cost as much as one projection.
    """
    own, partner, sign = np.arange(FEATURES.width), FEATURES.mirror_order, FEATURES.mirror_sign
    by_feature = graph.op("Transpose", steps)
    parts = []
    for join, parity in (("Add", 1), ("Sub", -1)):
        paired, alone = own[own < partner], own[(own == partner) & (sign == parity)]
        first, second, single = (graph.op("Gather", by_feature, rows) for rows in (paired, partner[paired], alone))
        part = graph.op("Concat", graph.op(join, first, second), single, axis=0)
        weights = np.vstack([(axes[paired] + parity * axes[partner[paired]]) / 2, axes[alone]])
        parts.append(graph.op("Gemm", part, weights, transA=1))
    return graph.op("Add", *parts), graph.op("Sub", *parts)
