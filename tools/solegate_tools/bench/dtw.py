"""Dynamic time warping against aeon, the fastest library for it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from aeon.distances import dtw_distance

from solegate.kernel.dtw import dtw
from solegate_tools.bench.figures import Figure, speedup


def run() -> Iterator[Figure]:
    pairs = np.random.default_rng(0).standard_normal((20, 2, 512)).cumsum(axis=2)
    for name, band, target in (("in full", None, 8), ("with a 10% band", 0.1, 4)):
        ours, peer = partial(dtw, band=band), partial(dtw_distance, window=band)
        yield speedup(f"DTW 512 x 512 {name}, against aeon", partial(ours, *pairs[0]), partial(peer, *pairs[0]), target)
        # We sum in single precision and aeon in double.
        worst = max(abs(ours(*pair) / peer(*pair) - 1) for pair in pairs)
        yield Figure(f"DTW {name}, greatest difference from aeon", 1e6 * worst, "ppm", at_most=10)
