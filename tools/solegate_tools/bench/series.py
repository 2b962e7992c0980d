"""The kernel's two jobs on rows of numbers, at the sizes that the product gives them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from aeon.distances import dtw_distance

from solegate.kernel.dtw import dtw
from solegate.recognition.cross_check import BLOCK_PAIRS
from solegate.sole.matchers import silhouette
from solegate.sole.soles import find_soles
from solegate_tools.bench.figures import Figure, speedup
from solegate_tools.simulator.sole import scan_of
from solegate_tools.training.calibration import Trials, fit_calibration, normal_tail


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    soles = [find_soles(scan_of(seed, rng, feet="right"))[0] for seed in (1, 2)]
    a, b = (np.linalg.norm(silhouette.contour_mm(sole), axis=1) for sole in soles)
    ours, peer = partial(dtw, a, b, band=silhouette.BAND), partial(dtw_distance, a, b, window=silhouette.BAND)
    if not np.isclose(ours(), peer(), rtol=1e-4):
        raise RuntimeError("aeon finds another distance, so the times mean nothing")
    yield speedup("DTW of two silhouettes, against aeon", ours, peer)

    scores = rng.standard_normal(BLOCK_PAIRS, np.float32)
    calibration = fit_calibration(Trials(scores + 5, scores, pairs=2000), normal_tail)
    yield speedup(
        f"Rarities of {BLOCK_PAIRS:,} scores in calibration, against numpy",
        partial(calibration.evidence, scores),
        partial(np.interp, scores, calibration.scores, calibration.rarities),
    )
