"""Pairing the minutiae of two prints."""

import math

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Floats, Pixels
from solegate.kernel import ffi, lib

MAX_MINUTIAE = 46_000  # the kernel counts pairs in 32 bits. Two whole soles have a few thousand.
MAX_SEEDS = 1000

Pairs = NDArray[np.int32]


class Print:
    """A print as the kernel takes it: points (x_mm, y_mm, direction, clarity) by y, and a map of (angle, clarity)."""

    def __init__(self, points: Floats, flow: Pixels, cell_mm: float) -> None:
        if points.shape[1:] != (4,) or flow.shape[2:] != (2,) or len(points) > MAX_MINUTIAE:
            raise ValueError(f"points of {points.shape} and a flow of {flow.shape} are not a print")
        self.count = len(points)
        self._points = ffi.from_buffer("float[]", np.ascontiguousarray(points, np.float32))
        self._flow = ffi.from_buffer("uint8_t[]", np.ascontiguousarray(flow, np.uint8))
        self.struct = ffi.new("sg_print *", (self._points, self.count, self._flow, *flow.shape[:2], cell_mm))


def likely_pairs(a: Print, b: Print, wanted: int, max_turn: float, max_shift_mm: float) -> Pairs:
    """Rows of (index in a, index in b): the minutiae whose neighbours lie most alike, best first."""
    if not 0 < wanted <= MAX_SEEDS:
        raise ValueError(f"1 to {MAX_SEEDS} pairs can be found, not {wanted}")
    pairs = np.empty((wanted, 2), np.int32)
    found = lib.sg_likely_pairs(a.struct, b.struct, max_turn, max_shift_mm, wanted, ffi.from_buffer("int32_t[]", pairs))
    if found < 0:
        raise MemoryError
    return pairs[:found]


def grow_pairing(a: Print, b: Print, seeds: Pairs) -> tuple[float, Pairs]:
    """The best pairing that grows from a seed: its log likelihood ratio, and each of a's partners in b, or -1."""
    seeds = np.ascontiguousarray(seeds, np.int32)
    if seeds.shape[1:] != (2,):
        raise ValueError(f"seeds are pairs of indices, not {seeds.shape}")
    partners = np.empty(a.count, np.int32)
    evidence: float = lib.sg_grow_pairing(
        a.struct, b.struct, ffi.from_buffer("int32_t[]", seeds), len(seeds), ffi.from_buffer("int32_t[]", partners)
    )
    if math.isnan(evidence):
        raise MemoryError
    return evidence, partners
