"""The kernel's two jobs on pictures of skin, each against the quickest way that we found to do it with libraries."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from solegate.arrays import Floats
from solegate.kernel.creases import PATCH
from solegate.kernel.gabor import SIDE, STEP, Complexes, steered_filter
from solegate.sole.matchers import creases
from solegate.sole.soles import find_soles
from solegate_tools.bench.figures import Figure, speedup
from solegate_tools.simulator.sole import scan_of

WINDOWS_AT_ONCE = 256  # which stay in the cache


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    with patch("solegate.sole.ridges.wave.steered_filter", wraps=steered_filter) as calls:
        soles = [find_soles(scan_of(seed, rng, 300, "right"))[0] for seed in (1, 2)]
    ours, peer = (partial(job, *calls.call_args.args) for job in (steered_filter, _steered_in_numpy))
    if not np.allclose(ours(), peer(), atol=1e-4):
        raise RuntimeError("numpy gives another response, so the times mean nothing")
    yield speedup("Filtering a ball along its ridges, against numpy", ours, peer)

    probe, enrolled = (np.where(dark, 1, -1).astype(np.float32) * skin for dark, skin in map(creases.crease_map, soles))
    yield speedup(
        "Matching two soles' creases, against OpenCV's sliding alone",
        partial(creases.compare, *map(creases.describe, soles)),
        partial(_slide_in_opencv, probe, np.pad(enrolled, PATCH // 2)),
    )


def _steered_in_numpy(image: Floats, kernels: Floats, choices: NDArray[np.int32]) -> Complexes:
    """Gather the windows that share a kernel, and filter them by one matrix product."""
    windows = sliding_window_view(np.pad(image, (SIDE - STEP) // 2), (SIDE, SIDE))[::STEP, ::STEP]
    out = np.empty((*choices.shape, 2), np.float32)
    by_kernel = np.split(np.argsort(choices, axis=None, kind="stable"), np.bincount(choices.ravel()).cumsum())
    for kernel, places in zip(kernels, by_kernel, strict=False):
        for start in range(0, len(places), WINDOWS_AT_ONCE):
            at = np.divmod(places[start : start + WINDOWS_AT_ONCE], choices.shape[1])
            out[at] = windows[at].reshape(-1, SIDE * SIDE) @ kernel.reshape(2, -1).T
    return out.view(np.complex64)[..., 0]


def _slide_in_opencv(probe: Floats, padded: Floats) -> list[object]:
    """Score every move of each patch that holds skin. The kernel also finds the best moves of all together."""
    corners = PATCH * np.argwhere(sliding_window_view(probe, (PATCH, PATCH))[::PATCH, ::PATCH].any(axis=(2, 3)))
    reach = 2 * PATCH - 1
    return [
        cv2.matchTemplate(padded[y : y + reach, x : x + reach], probe[y : y + PATCH, x : x + PATCH], cv2.TM_CCORR)
        for y, x in corners
    ]
