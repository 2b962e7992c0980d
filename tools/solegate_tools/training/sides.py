"""Which step of a stride is which foot. Recordings do not say, but the two feet lean opposite ways."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.linalg import svds

from solegate.arrays import Floats, Mask
from solegate.mat.features import ANGLE, Features

ROUNDS = 3
DAMPING = 3.0  # times the mean variance. Less, and the fit merely repeats the last round's mistakes.


def lean_of(strides: Floats, features: Features) -> Floats:
    """How the two steps of each of (strides, 2, width) differ, in the ways that a mirror reverses."""
    difference = strides[:, 0] - strides[:, 1]
    return np.asarray(difference - features.mirrored(difference))


def left_leads(lean: Floats) -> Mask:
    """Whether the left foot comes first in each stride, given its `lean_of`.

    The main way in which the two steps of a stride differ is taken to be their side.
    """
    scatter = lean.T @ lean / len(lean)
    direction = svds(lean, k=1, v0=np.linspace(1, 2, min(lean.shape)))[2][0]
    damped = scatter + DAMPING * scatter.trace() / len(scatter) * np.eye(len(scatter), dtype=np.float32)
    factors = cho_factor(damped)
    for _ in range(ROUNDS):
        direction = cho_solve(factors, np.sign(lean @ direction) @ lean / len(lean))
    first_is_one_side = lean @ direction > 0
    turns_right = np.where(first_is_one_side, 1, -1) @ lean[:, ANGLE] > 0  # on the whole, toes point outwards
    return np.asarray(first_is_one_side != turns_right)


def as_right_feet(strides: Floats, left_first: Mask, features: Features) -> Floats:
    """(strides, 2, width): the left foot, mirrored, and then the right."""
    feet = np.where(left_first[:, None, None], strides, strides[:, ::-1])
    return np.stack([features.mirrored(feet[:, 0]), feet[:, 1]], axis=1)
