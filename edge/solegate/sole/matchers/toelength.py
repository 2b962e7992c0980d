"""The lengths of the five toes and the four angles between them, compared by weighted Euclidean distance."""

from typing import Literal

import numpy as np

from solegate.arrays import Floats
from solegate.sole.matchers.matcher import as_bytes, as_vector, likeness
from solegate.sole.sole import PX_PER_MM, Sole
from solegate.sole.toes import Toes, find_toes

BALL_LINE = 0.3  # of the length: the joints at the toes' roots
MM_PER_DEGREE = 1.0
SQUARE_MM = 2  # within this the first two toes count as level

FootType = Literal["egyptian", "greek", "square"]


def hub(sole: Sole) -> Floats:
    """The middle of the ball, which the toes are measured from. The paper's valleys vanish between closed toes."""
    row = round(BALL_LINE * len(sole.mask))
    return np.array([np.flatnonzero(sole.mask[row]).mean(), row], np.float32)


def foot_type(toes: Toes) -> FootType:
    """Egyptian if the big toe is longer than the second, Greek if it is shorter."""
    lead_mm = (toes.tips[1, 1] - toes.tips[0, 1]) / PX_PER_MM
    return "egyptian" if lead_mm > SQUARE_MM else "greek" if lead_mm < -SQUARE_MM else "square"


def describe(sole: Sole) -> bytes:
    toes = find_toes(sole)
    if len(toes.tips) < 5:
        return b""
    x, y = ((toes.tips - hub(sole)) / PX_PER_MM).T
    return as_bytes([*np.hypot(x, y), *(MM_PER_DEGREE * np.diff(np.degrees(np.arctan2(-x, -y))))])


def compare(probe: bytes, enrolled: bytes) -> float:
    return likeness(float(np.linalg.norm(as_vector(probe) - as_vector(enrolled))))
