"""A mat model of invented people, trained once for all the tests that only use it."""

from copy import copy
from functools import cache
from pathlib import Path

from solegate.models.folder import ModelFolder
from solegate.models.mat import MatModel
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat


def cohort(people, strides):
    door = Doorway(0)
    return {f"p{seed}": [door.stride(Walker(seed)) for _ in range(strides)] for seed in range(people)}


def relative(walker, unlike, seed=None):
    """Someone so far along the way from a walker's feet, at 0, to a stranger's, at 1."""
    relative, stranger = copy(walker), Walker(seed or walker.seed + 1000)
    for traits in ("_bones", "_habits"):
        ours, theirs = getattr(walker, traits), getattr(stranger, traits)
        setattr(relative, traits, (1 - unlike**2) ** 0.5 * ours + unlike * theirs)
    return relative


def loaded(part):
    return MatModel(ModelFolder(Path("model"), "", {"mat": part}))


@cache
def trained_part():
    return train_mat(cohort(36, 10), "plda", simulated=True)
