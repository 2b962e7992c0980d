"""Training the default method."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy.linalg import eigh

from solegate.arrays import Floats, Mask
from solegate.errors import SolegateError
from solegate.mat.features import Features
from solegate.mat.prints import Prints, prints_of
from solegate.mat.stride import Stride
from solegate.models.plda import PLDA_GRAPH, View
from solegate.models.repair import REPAIR_GRAPH, repaired_prints
from solegate.models.session import Graph
from solegate_tools.training import pace
from solegate_tools.training.calibration import Trained
from solegate_tools.training.discriminant import Discriminant, Person, fit_discriminant, scatter
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.held_out import held_out_trials
from solegate_tools.training.repair import train_repair
from solegate_tools.training.sides import as_right_feet, left_leads

MIN_PEOPLE, MIN_STRIDES = 6, 3
SIZES = (1, 0.9, 1.1)  # a cohort has few very small or large feet, so everyone also walks in other sizes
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
    repair = train_repair(prints_of([step for own in steps for step in own], geometry), rng)
    network = Graph(repair)
    people = _measure_people([repaired_prints(own, geometry, network) for own in steps], rng)
    basis, damping = _principal_axes(people)
    people = [Person(person.sizes @ basis, person.changes @ basis) for person in people]
    single, joint = held_out_trials(people, damping)
    projection = _graph(basis, fit_discriminant(people, damping))
    details = {"features": asdict(FEATURES), "unfamiliar": UNFAMILIAR}
    return Trained({REPAIR_GRAPH: repair, PLDA_GRAPH: projection}, details, single, joint)


def _measure(prints: Prints) -> Floats:
    return FEATURES.measure(prints).reshape(-1, 2, FEATURES.width)


def _measure_people(prints: Sequence[Prints], rng: np.random.Generator) -> list[Person]:
    usual = [_measure(own) for own in prints]
    sides = np.split(left_leads(np.concatenate(usual), FEATURES), np.cumsum([len(own) for own in usual[:-1]]))
    seen = pace.seen_in([as_right_feet(own, first, FEATURES) for own, first in zip(usual, sides, strict=True)])
    return [_measure_person(own, left_first, seen, rng) for own, left_first in zip(prints, sides, strict=True)]


def _measure_person(prints: Prints, left_first: Mask, pace_seen: Floats, rng: np.random.Generator) -> Person:
    def feet(prints: Prints) -> Floats:
        return as_right_feet(_measure(prints), left_first, FEATURES)

    sizes = [
        feet(replace(prints, place_mm=prints.place_mm * size, pressure_kpa=prints.pressure_kpa * size**2))
        for size in SIZES
    ]
    simulated = feet(pace.at_other_paces(prints, rng)) - sizes[0]
    return Person(np.array(sizes), simulated + pace_seen * rng.standard_normal((len(simulated), 2, 1), np.float32))


def _principal_axes(people: Sequence[Person]) -> tuple[Floats, float]:
    """The features' principal axes, and the damping to fit with.

    Blurred films are redundant, so fewer columns lose nothing, and make the many fits that follow quick.
    """
    spread = scatter([person.feet for person in people]) + scatter([person.changes for person in people])
    variance = np.mean([person.feet.var(axis=0) for person in people])
    if variance < 1e-6:
        raise SolegateError("Each person's strides are all the same. List each recording once.")
    return eigh(spread, subset_by_index=(len(spread) - COMPONENTS, len(spread) - 1))[1], DAMPING * float(variance)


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
