"""What a matcher is. Each module beside this one is one."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from solegate.arrays import Floats
from solegate.sole.sole import Sole


class Matcher(Protocol):
    def describe(self, sole: Sole) -> bytes:
        """Its features, as a template holds them. Empty if it cannot judge this sole, and so abstains."""

    def compare(self, probe: bytes, enrolled: bytes) -> float:
        """Higher is more alike. Neither is empty."""


def as_bytes(vector: ArrayLike) -> bytes:
    return np.asarray(vector, np.float32).tobytes()


def as_vector(features: bytes) -> Floats:
    return np.frombuffer(features, np.float32)


def likeness(distance: float) -> float:
    """Distances have a floor that impostors crowd against. Their logarithm has a tail that can be extrapolated."""
    return -float(np.log(distance + 1e-3))
