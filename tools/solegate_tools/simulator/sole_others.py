"""What people put on a scanner instead of a bare sole."""

import numpy as np
from numpy.random import Generator

from solegate.arrays import Doubles
from solegate_tools.simulator.sole_skin import Surface, blob, invent_form, limb, noise, rounded, sheet_mm, with_skin

_PALM_MM = np.array([(38, -8), (5, -17), (-38, -5), (-43, 40), (-32, 85), (0, 92), (33, 84), (47, 45)])
# From the thumb to the little finger: the root's x and y, length and radius in mm, and degrees from straight up.
_FINGERS = np.array(
    [(33, 55, 68, 11, 42), (29, 0, 74, 9, 10), (8, -6, 80, 9, 1), (-13, -3, 74, 8.5, -8), (-32, 5, 58, 7.5, -21)]
)


def invent_hand(rng: Generator) -> Surface:
    scale = rng.uniform(0.9, 1.08)
    cover = blob(scale * (_PALM_MM + rng.normal(0, 1.5, _PALM_MM.shape)))
    for x, y, length, radius, degrees in _FINGERS:
        root, angle = scale * np.array([x, y]), np.radians(degrees * rng.uniform(0.7, 1.2))
        tip = root + scale * length * np.array([np.sin(angle), -np.cos(angle)])
        cover = np.maximum(cover, limb(root, tip, scale * radius))
    return with_skin(cover, rounded(cover, 5), np.array([-20.0, 50.0]), rng)


def invent_shoe(rng: Generator) -> Surface:
    """A pale rubber sole with a zigzag tread."""
    cover = blob(_wrapped_foot(rng) * (1.1, 1.05))
    x, y = sheet_mm(np.zeros(2))
    groove = (y + np.abs(x % 16 - 8)) % rng.uniform(7, 12) < 2.5
    inset = rounded(cover, 6) == 1
    return Surface(cover, np.where(groove & inset, 60, rng.uniform(120, 190)).astype(np.float32) + 3 * noise(rng, 5))


def invent_sock(rng: Generator) -> Surface:
    """A ribbed, fluffy sock, with no toes showing."""
    cover = blob(_wrapped_foot(rng))
    x, y = sheet_mm(np.zeros(2))
    knit = np.cos((x + noise(rng, 30)) * (2 * np.pi / 1.6)) * (1 + 0.5 * np.cos(y * (2 * np.pi / 1.2)))
    return Surface(cover, rng.uniform(100, 180) * rounded(cover, 8) * (1 + 0.13 * knit + 0.06 * noise(rng, 0.7)))


def _wrapped_foot(rng: Generator) -> Doubles:
    _, outline, tips = invent_form(rng)
    return np.vstack([np.add(outline[0], (1, -18)), tips[[0, 2, 4]], outline[5:]])
