"""Two small networks that learn from sensors blanked on purpose: one finds the dead, one says what they missed."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from solegate.arrays import Floats, Mask
from solegate.mat.blanks import CONTEXT, context, find_blanks
from solegate.mat.prints import Prints, locate
from solegate_tools.training.graph import GraphBuilder

LESSONS_PER_STEP, MAX_LESSONS = 8, 12_000  # a lesson is a step with some sensors blanked
BLANKED = 0.06  # the chance of each sensor in a lesson
EMPTY_KEPT = 0.1  # of the blanks that are truly empty, which far outnumber the others
MATTERS_KPA = 25  # a sensor that missed less than this is not worth finding
SURE = 1.5  # the log odds at which a blank is taken for dead: they are far rarer at a door than in the lessons
ROOT_SCALE = 4  # brings the roots of pressures to about one


def train_repair(prints: Prints, rng: np.random.Generator) -> bytes:
    """Train both networks, and return the graph that `solegate.models.repair` runs."""
    contexts, missed_kpa, blanked = _lessons(prints, rng)
    schedule = {"learning_rate_init": 0.004, "max_iter": 15, "random_state": 0}
    finder = MLPClassifier(hidden_layer_sizes=(48, 24), **schedule)
    filler = MLPRegressor(hidden_layer_sizes=(64,), **schedule)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the time is fixed on purpose
        finder.fit(contexts, missed_kpa.max(axis=1) > MATTERS_KPA)
        filler.fit(contexts[blanked], np.sqrt(missed_kpa[blanked]) / ROOT_SCALE)
    graph = GraphBuilder()
    blanks = graph.input("context", "blanks", CONTEXT)
    dead = graph.op("Sub", _layers(graph, blanks, finder), SURE)
    roots = graph.op("Mul", _layers(graph, blanks, filler), float(ROOT_SCALE))
    return graph.finish(graph.op("Concat", dead, roots, axis=1))


def _lessons(prints: Prints, rng: np.random.Generator) -> tuple[Floats, Floats, Mask]:
    """The context of some blanks, the pressure that each truly bore, and whether it was blanked on purpose."""
    steps = len(prints.stance_s)
    chosen = rng.integers(steps, size=min(LESSONS_PER_STEP * steps, MAX_LESSONS))
    true_kpa = prints.pressure_kpa[chosen]
    alive = rng.random((len(chosen), prints.geometry.per_mat)) > BLANKED
    damaged = locate(true_kpa * alive[:, None], prints.stance_s[chosen], prints.geometry)
    blanks = find_blanks(damaged) & (~alive | (rng.random(alive.shape) < EMPTY_KEPT))
    return context(damaged, blanks), true_kpa.swapaxes(1, 2)[blanks], ~alive[blanks]


def _layers(graph: GraphBuilder, value: str, network: MLPClassifier | MLPRegressor) -> str:
    for depth, (weights, bias) in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
        value = graph.op("Gemm", graph.op("Relu", value) if depth else value, weights, bias)
    return value
