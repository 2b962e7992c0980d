"""What a matcher is. Each module beside this one is one."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from solegate.arrays import Floats
from solegate.sole.sole import Sole


class Matcher(Protocol):
    def describe(self, sole: Sole) -> bytes:
        """The sole's features, as a template holds them. Empty if the matcher cannot judge this sole and abstains."""

    def compare(self, probe: bytes, enrolled: bytes) -> float:
        """Score two sets of features, neither of them empty. Higher is more alike."""


def as_bytes(vector: ArrayLike) -> bytes:
    return np.asarray(vector, np.float32).tobytes()


def as_vector(features: bytes) -> Floats:
    return np.frombuffer(features, np.float32)


def likeness(distance: float) -> float:
    """Turn a distance into a score: its negative logarithm.

    Impostors crowd against the floor of a distance, but its logarithm has a tail that can be extrapolated.
    """
    return -float(np.log(distance + 1e-3))
