"""Measuring crosstalk, which needs nobody's identity.

In every step there are sensors that bear nothing while their neighbours bear much. They read the crosstalk times the
sum of their neighbours. Loaded sensors read any share of that sum, so the commonest share is the crosstalk.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from solegate.arrays import Floats, Indices
from solegate.mat.geometry import Geometry
from solegate.mat.response.response import adjacency
from solegate.mat.stride import Stride

MOST_CROSSTALK = 0.08  # a mat with more needs mending
_BIN, _BINS = 0.0005, 600  # of the shares, about zero
_SMOOTHING = np.bartlett(33)  # about as wide as the noise of a share on the default mat
LOUD = 0.5  # neighbours that together reach this share of the step's highest peak give an echo well above the noise
# Measured on real steps.
_SECOND_ECHOES = 3.3  # the neighbours' sum holds the crosstalk this many times over
_STRAY_ZEROS = 0.002  # of the shares. A crosstalk of 1% leaves none.
_FAINT = 0.01  # with no crosstalk, shares under this outnumber zeros by 1.7 to 4.8. With -1% it is 0.6.


def tally_shares(read_n: Floats, geometry: Geometry) -> Indices:
    """A histogram of the shares in a step of (frames, sensors)."""
    return np.histogram(_shares(read_n, geometry), _BINS + 1, np.array([-0.5, 0.5]) * _BIN * (_BINS + 1))[0]


def crosstalk_of(tallies: Iterable[Indices]) -> float:
    """The crosstalk to each neighbour that these steps show. It is zero if no sensor of theirs had neighbours."""
    tally = np.convolve(np.sum(list(tallies), axis=0), _SMOOTHING, "same")
    share = (tally.argmax() - _BINS // 2) * _BIN if tally.any() else 0
    return float(np.clip(share / (1 - _SECOND_ECHOES * share), -MOST_CROSSTALK, MOST_CROSSTALK))


def crosstalk_in_stored(strides: Sequence[Stride]) -> float:
    """The crosstalk in finished strides, whose forces are cut off at zero.

    Positive crosstalk leaves a touched sensor no zeros. Negative crosstalk leaves too many, which does not tell its
    size, so it is given as the most there can be.
    """
    steps = [(step.force_n, stride.geometry) for stride in strides for step in stride.steps]
    shares = np.concatenate([_shares(*step) for step in steps])
    zeros = np.count_nonzero(shares == 0)
    if zeros <= _STRAY_ZEROS * len(shares):
        return crosstalk_of(tally_shares(*step) for step in steps)
    return -MOST_CROSSTALK if zeros > np.count_nonzero((shares > 0) & (shares < _FAINT)) else 0


def _shares(read_n: Floats, geometry: Geometry) -> Floats:
    """The share of its neighbours' sum that each sensor read, in the frames where that sum is large."""
    around_n = read_n @ adjacency(geometry)
    loud = (around_n > LOUD * abs(read_n).max()) & read_n.any(axis=0)
    return np.asarray(read_n[loud] / around_n[loud])
