"""Invented soles and a model of them, each made once in a process."""

from functools import cache
from pathlib import Path

import numpy as np

from solegate.models.folder import ModelFolder
from solegate.models.sole import SoleModel
from solegate.sole.soles import find_soles
from solegate_tools.simulator.sole import scan_of
from solegate_tools.training.sole import train_sole

COHORT = range(10, 15)


@cache
def scan(person, take=0, feet="right", dpi=150):
    return scan_of(person, np.random.default_rng([person, take]), dpi, feet)


@cache
def soles(person, take=0, feet="right", dpi=150):
    return tuple(find_soles(scan(person, take, feet, dpi)))


def sole(person, take=0):
    return soles(person, take)[0]


@cache
def part(dpi=150):
    return train_sole({f"p{person}": [soles(person, take, dpi=dpi) for take in (0, 1)] for person in COHORT}, True)


def model(dpi=150):
    return SoleModel(ModelFolder(Path("model"), "test", {"sole": part(dpi)}))
