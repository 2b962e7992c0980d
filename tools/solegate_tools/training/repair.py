"""Two small networks that learn from sensors blanked on purpose: one finds the dead, one says what they missed."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from solegate.arrays import Floats, Mask
from solegate.mat.blanks import CONTEXT, context, find_blanks
from solegate.mat.geometry import Geometry
from solegate.mat.prints import locate, prints_of
from solegate.mat.stride import Step
from solegate_tools.parallel import each
from solegate_tools.training.graph import GraphBuilder

LESSONS_PER_STEP, MAX_LESSONS = 8, 12_000  # a lesson is a step with some sensors blanked
BLANKED = 0.06  # the chance of each sensor in a lesson
EMPTY_KEPT = 0.1  # of the blanks that are truly empty, which far outnumber the others
MATTERS_KPA = 25  # a sensor that missed less than this is not worth finding
SURE = 1.5  # the log odds at which a blank is taken for dead: they are far rarer at a door than in the lessons
ROOT_SCALE = 4  # brings the roots of pressures to about one


def train_repair(steps: Sequence[Step], geometry: Geometry, rng: np.random.Generator) -> bytes:
    """Train both networks, and return the graph that `solegate.models.repair` runs."""
    contexts, missed_kpa, blanked = _lessons(steps, geometry, rng)
    schedule = {"learning_rate_init": 0.004, "max_iter": 15, "random_state": 0}
    courses = [
        (MLPClassifier(hidden_layer_sizes=(48, 24), **schedule), contexts, missed_kpa.max(axis=1) > MATTERS_KPA),
        (
            MLPRegressor(hidden_layer_sizes=(64,), **schedule),
            contexts[blanked],
            np.sqrt(missed_kpa[blanked]) / ROOT_SCALE,
        ),
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the time is fixed on purpose
        finder, filler = each(lambda course: course[0].fit(*course[1:]), courses, "Learning to find dead sensors")
    graph = GraphBuilder()
    blanks = graph.input("context", "blanks", CONTEXT)
    dead = graph.op("Sub", _layers(graph, blanks, finder), SURE)
    roots = graph.op("Mul", _layers(graph, blanks, filler), float(ROOT_SCALE))
    return graph.finish(graph.op("Concat", dead, roots, axis=1))


def _lessons(steps: Sequence[Step], geometry: Geometry, rng: np.random.Generator) -> tuple[Floats, Floats, Mask]:
    """The context of some blanks, the pressure that each truly bore, and whether it was blanked on purpose."""
    drawn = rng.integers(len(steps), size=min(LESSONS_PER_STEP * len(steps), MAX_LESSONS))
    used, chosen = np.unique(drawn, return_inverse=True)
    prints = prints_of([steps[number] for number in used], geometry)
    true_kpa = prints.pressure_kpa[chosen]
    alive = rng.random((len(chosen), geometry.per_mat)) > BLANKED
    damaged = locate(true_kpa * alive[:, None], prints.stance_s[chosen], geometry)
    blanks = find_blanks(damaged) & (~alive | (rng.random(alive.shape) < EMPTY_KEPT))
    return context(damaged, blanks), true_kpa.swapaxes(1, 2)[blanks], ~alive[blanks]


def _layers(graph: GraphBuilder, value: str, network: MLPClassifier | MLPRegressor) -> str:
    for depth, (weights, bias) in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
        value = graph.op("Gemm", graph.op("Relu", value) if depth else value, weights, bias)
    return value
