"""Filling in dead sensors, whether the unit knows of them or only this print gives them away."""

from collections.abc import Sequence

import numpy as np

from solegate.mat.blanks import context, find_blanks
from solegate.mat.geometry import Geometry
from solegate.mat.prints import Prints, locate, prints_of
from solegate.mat.stride import Step
from solegate.models.session import Graph

REPAIR_GRAPH = "mat-repair.onnx"


def repaired_prints(steps: Sequence[Step], geometry: Geometry, network: Graph) -> Prints:
    """The steps' prints, with the pressure on dead sensors filled in by the network.

    For each blank it gives a number that is positive if the sensor is dead, then the roots of its pressures.
    """
    prints = prints_of(steps, geometry)
    blanks = find_blanks(prints)
    step, sensor = np.nonzero(blanks)
    guess = network(context(prints, blanks))
    dead = guess[:, 0] > 0
    for number, each in enumerate(steps):
        if each.dead:
            dead |= (step == number) & np.isin(sensor, list(each.dead))
    if not dead.any():
        return prints
    prints.pressure_kpa[step[dead], :, sensor[dead]] = guess[dead, 1:].clip(0) ** 2
    return locate(prints.pressure_kpa, prints.stance_s, geometry)
