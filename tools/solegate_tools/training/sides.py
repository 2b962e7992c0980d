"""Which step of a stride is which foot. Recordings do not say, but the two feet lean opposite ways."""

import numpy as np
from scipy.linalg import solve
from scipy.sparse.linalg import svds

from solegate.arrays import Floats, Mask
from solegate.mat.features import WIDTH, mirrored

ROUNDS = 3
DAMPING = 3.0  # times the mean variance. Less, and the fit merely repeats the last round's mistakes.


def fit_sides(strides: Floats) -> Floats:
    """From (strides, 2, WIDTH), a direction in which one foot always exceeds the other.

    Which foot that is does not matter, so long as it is always the same. It is called the left.
    """
    lean = strides[:, 0] - strides[:, 1]
    lean -= mirrored(lean)
    scatter = lean.T @ lean / len(lean)
    direction = svds(lean, k=1, v0=np.linspace(1, 2, min(lean.shape)))[2][0]
    damped = scatter + DAMPING * scatter.trace() / WIDTH * np.eye(WIDTH)
    for _ in range(ROUNDS):
        direction = solve(damped, np.sign(lean @ direction) @ lean / len(lean), assume_a="pos")
    return np.asarray(direction, np.float32)


def left_leads(strides: Floats, sides: Floats) -> Mask:
    return (strides[:, 0] - strides[:, 1]) @ sides > 0


def as_right_feet(strides: Floats, left_first: Mask) -> Floats:
    """(strides, 2, WIDTH): the left foot, mirrored, and then the right."""
    feet = np.where(left_first[:, None, None], strides, strides[:, ::-1])
    return np.stack([mirrored(feet[:, 0]), feet[:, 1]], axis=1)
