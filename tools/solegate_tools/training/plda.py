"""Training the default method."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import eigh

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.mat.features import WIDTH, mirrored, step_features
from solegate.mat.stride import Stride
from solegate.models.plda import GRAPH, score_feet
from solegate_tools.training.calibration import Trained, Trials
from solegate_tools.training.graph import GraphBuilder


def train_plda(strides: Mapping[str, Sequence[Stride]]) -> Trained:
    people = [
        np.array([[step_features(step, stride.geometry) for step in stride.steps] for stride in walked])
        for walked in strides.values()
        if len(walked) >= 3
    ]
    if len(people) < 6:
        raise SolegateError("Training needs at least 6 people with 3 good strides each. Record more.")
    odd = np.concatenate([(feet - mirrored(feet))[:, 0] - (feet - mirrored(feet))[:, 1] for feet in people])
    side = eigh(odd.T @ odd)[1][:, -1]
    people = [np.where(((p[:, 0] - p[:, 1]) @ side > 0)[:, None, None], p, p[:, ::-1]) for p in people]
    people = [np.stack([mirrored(p[:, 0]), p[:, 1]], axis=1) for p in people]
    scores: list[list[Floats]] = [[], [], [], []]
    pairs = 0
    for fold in range(3):
        mean, axes, spread = _fit([p for n, p in enumerate(people) if n % 3 != fold])
        held = [(p - mean) @ axes for p in people[fold::3]]
        held = [np.concatenate([z, (z**2 / (1 + spread)).sum(axis=2, keepdims=True)], axis=2) for z in held]
        templates = np.stack([z[: min(5, len(z) - 2)].mean(axis=0).ravel() for z in held])
        pairs += len(held) * (len(held) - 1) // 2
        for n, z in enumerate(held):
            probes = z[min(5, len(z) - 2) :]
            for kind, attempts in enumerate([probes, (probes[1:] + probes[:-1]) / 2]):
                table = np.stack([score_feet(probe, templates).sum(axis=0) for probe in attempts])
                scores[2 * kind].append(table[:, n])
                scores[2 * kind + 1].append(np.delete(table, n, axis=1).ravel())
    mean, axes, spread = _fit(people)
    graph = GraphBuilder()
    steps = graph.input("steps", 2, WIDTH)
    second = graph.op("ArgMin", graph.op("MatMul", steps, side), keepdims=1)
    feet = graph.op("Gather", steps, graph.op("Abs", graph.op("Sub", second, [1, 0])))
    both = np.stack([mirrored(axes.T).T, axes])
    z = graph.op("MatMul", graph.op("Unsqueeze", feet, [1]), both)
    z = graph.op("Sub", graph.op("Squeeze", z, [1]), mean @ axes)
    oddness = graph.op("MatMul", graph.op("Mul", z, z), 1 / (1 + spread[:, None]))
    onnx = graph.finish(graph.op("Concat", z, oddness, axis=1))
    single, impostor, joint, joint_impostor = map(np.concatenate, scores)
    return Trained({GRAPH: onnx}, {}, Trials(single, impostor, pairs), Trials(joint, joint_impostor, pairs))


def _fit(people: Sequence[Floats]) -> tuple[Floats, Floats, Floats]:
    means = np.concatenate([feet.mean(axis=0) for feet in people])
    residuals = np.concatenate([feet - feet.mean(axis=0) for feet in people]).reshape(-1, WIDTH)
    within = residuals.T @ residuals / len(residuals)
    between = np.cov(means.T, dtype=np.float32) + 0.5 * within
    spread, axes = eigh(between, within + 0.3 * within.trace() / WIDTH * np.eye(WIDTH, dtype=np.float32))
    return means.mean(axis=0), axes[:, -96:], spread[-96:]
