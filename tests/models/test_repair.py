from dataclasses import replace

import numpy as np

from solegate.mat.geometry import Geometry
from solegate.mat.prints import prints_of
from solegate.models.repair import REPAIR_GRAPH, repaired_prints
from solegate.models.session import Graph
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.walkers import trained_part

MAT = Geometry()
STEPS = [Doorway(seed).stride(Walker(seed)).first for seed in range(500, 560)]


def pressures(steps, repair=True):
    network = Graph(trained_part().files[REPAIR_GRAPH])
    return (repaired_prints(steps, MAT, network) if repair else prints_of(steps, MAT)).pressure_kpa


def without(step, rank, known=False):
    """The sensor that bore most has rank 0."""
    sensor = int(np.argsort(-step.force_n.sum(axis=0))[rank])
    force_n = step.force_n * (np.arange(MAT.per_mat) != sensor)
    return replace(step, force_n=force_n, dead=frozenset([sensor] * known)), sensor


def test_a_dead_sensor_is_found_in_one_print_and_most_of_its_force_restored():
    damaged = [without(step, 1)[0] for step in STEPS]
    true = pressures(STEPS, repair=False)
    assert np.sum((pressures(damaged) - true) ** 2) < 0.35 * np.sum((pressures(damaged, repair=False) - true) ** 2)


def test_a_sound_print_is_nearly_always_left_alone():
    assert np.mean((pressures(STEPS) != pressures(STEPS, repair=False)).any(axis=(1, 2))) < 0.2


def test_a_sensor_that_is_known_to_be_dead_is_filled_in_where_the_print_would_not_show_it():
    def filled(known):
        damaged, sensors = zip(*(without(step, 14, known) for step in STEPS), strict=True)
        return np.mean(pressures(damaged)[np.arange(len(STEPS)), :, sensors].any(axis=1))

    assert filled(known=True) > 0.8 > 0.6 > filled(known=False)
