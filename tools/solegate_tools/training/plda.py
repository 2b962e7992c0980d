"""Training the default method."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import eigh

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.mat.features import MIRROR_ORDER, MIRROR_SIGN, WIDTH, measure
from solegate.mat.prints import Prints, prints_of
from solegate.mat.stride import Stride
from solegate.models.plda import PLDA_GRAPH, USUAL_STRIDES, View, make_template, score_feet
from solegate.models.repair import REPAIR_GRAPH, repaired_prints
from solegate.models.session import Graph
from solegate_tools.parallel import track
from solegate_tools.training import pace
from solegate_tools.training.calibration import Trained, Trials
from solegate_tools.training.discriminant import Discriminant, Person, fit_discriminant
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.repair import train_repair
from solegate_tools.training.sides import as_right_feet, left_leads

MIN_PEOPLE, MIN_STRIDES = 6, 3
COMPONENTS = 400
DAMPING = 0.1  # times the mean variance of a feature between one person's steps
OTHER_PACES = 0.6  # the weight of a simulated change of pace beside a step's own variation
ROUNDS = 30  # of holding some people out
HELD_OUT, MAX_HELD_OUT = 0.2, 100


def train_plda(strides: Mapping[str, Sequence[Stride]]) -> Trained:
    cohort = [walked for walked in strides.values() if len(walked) >= MIN_STRIDES]
    if len(cohort) < MIN_PEOPLE:
        raise SolegateError(
            f"Only {len(cohort)} people have {MIN_STRIDES} good strides, and training needs {MIN_PEOPLE}. Record more."
        )
    rng = np.random.default_rng(0)
    geometry = cohort[0][0].geometry
    steps = [[step for stride in walked for step in stride.steps] for walked in cohort]
    repair = train_repair(prints_of([step for own in steps for step in own], geometry), rng)
    network = Graph(repair)
    people = _measure_people([repaired_prints(own, geometry, network) for own in steps], rng)
    basis, damping = _principal_axes(people)
    people = [Person(person.feet @ basis, person.changes @ basis) for person in people]
    single, joint = _held_out_trials(people, damping, rng)
    projection = _graph(basis, fit_discriminant(people, damping))
    return Trained({REPAIR_GRAPH: repair, PLDA_GRAPH: projection}, {}, single, joint)


def _measure_people(prints: Sequence[Prints], rng: np.random.Generator) -> list[Person]:
    usual = [measure(own).reshape(-1, 2, WIDTH) for own in prints]
    sides = np.split(left_leads(np.concatenate(usual)), np.cumsum([len(own) for own in usual[:-1]]))
    people = []
    for own, strides, left_first in zip(prints, usual, sides, strict=True):
        paced = measure(pace.at_other_paces(own, rng)).reshape(strides.shape)
        changes = OTHER_PACES**0.5 * as_right_feet(paced - strides, left_first).reshape(-1, WIDTH)
        people.append(Person(as_right_feet(strides, left_first), changes))
    return people


def _principal_axes(people: Sequence[Person]) -> tuple[Floats, float]:
    """Blurred films are redundant. Fewer columns lose nothing, and make the many fits that follow quick."""
    feet = np.concatenate([person.feet for person in people]).reshape(-1, WIDTH)
    rows = np.concatenate([feet - feet.mean(axis=0), *(person.changes for person in people)])
    variance = np.mean([person.feet.var(axis=0) for person in people])
    return eigh(rows.T @ rows, driver="evd")[1][:, -COMPONENTS:], DAMPING * float(variance)


def _held_out_trials(people: Sequence[Person], damping: float, rng: np.random.Generator) -> tuple[Trials, Trials]:
    """Again and again: fit without some people, enrol those on their earliest strides, and try the rest on them all."""
    size = int(np.clip(HELD_OUT * len(people), 2, MAX_HELD_OUT))
    rounds, pairs = [], set()
    for _ in track(range(ROUNDS), "Calibrating"):
        order = rng.permutation(len(people))
        discriminant = fit_discriminant([people[n] for n in order[size:]], damping)
        rounds.append([discriminant.describe(people[n].feet) for n in order[:size]])
        pairs |= set(combinations(sorted(order[:size]), 2))
    return _trials(rounds, 1, len(pairs)), _trials(rounds, 2, len(pairs))


def _trials(rounds: Sequence[Sequence[Floats]], strides: int, pairs: int) -> Trials:
    genuine, impostor = [], []
    for group in rounds:
        enrolled = [min(USUAL_STRIDES, len(own) - 2) for own in group]
        templates = np.array([make_template(own[:count]) for own, count in zip(group, enrolled, strict=True)])
        for number, own in enumerate(group):
            probes = sliding_window_view(own, strides, axis=0).mean(axis=-1)
            scores = score_feet(probes, templates).sum(axis=0)
            genuine.append(scores[enrolled[number] :, number])
            impostor.append(np.delete(scores, number, axis=1).ravel())
    return Trials(np.concatenate(genuine), np.concatenate(impostor), pairs)


def _graph(basis: Floats, discriminant: Discriminant) -> bytes:
    """From the features of two steps to `Discriminant.describe`, taking for the left foot whichever is less odd as one."""
    graph = GraphBuilder()
    steps = graph.input("features", 2, WIDTH)
    mirrored = graph.op("Mul", graph.op("Gather", steps, MIRROR_ORDER, axis=1), MIRROR_SIGN)
    centred = graph.op("Sub", graph.op("Concat", steps, mirrored, axis=0), basis @ discriminant.mean)
    places = graph.op("MatMul", centred, basis @ discriminant.axes)
    feet = np.array([[[2, 1]], [[3, 0]]])  # the first step is the mirrored one, or else the second
    same = graph.op("Mul", graph.op("Gather", places, feet), discriminant.same)
    other = graph.op("Mul", graph.op("Gather", places, feet[..., ::-1]), discriminant.other)
    readings = graph.op("Add", same, other)
    oddity = graph.op("ReduceL2", graph.op("Gather", readings, int(View.PROBE_ODDITY), axis=1), axes=[1, 2], keepdims=0)
    return graph.finish(graph.op("Gather", readings, graph.op("ArgMin", oddity, keepdims=0)))
