"""Elastic matching of two binary maps."""

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Mask
from solegate.kernel import ffi, lib

PATCH = 32
MAX_SIDE = 2048
Strips = NDArray[np.uint32]


def to_strips(image: Mask) -> Strips:
    """The kernel's layout: (columns of patches, lines), with the 32 pixels of a patch's line in one word."""
    return np.ascontiguousarray(np.packbits(image, axis=1, bitorder="little").view(np.uint32).T)


def match_maps(probe: Strips, clear: Strips, enrolled: Strips, stiffness: int) -> tuple[int, NDArray[np.int32]]:
    """By how many the probe's clear pixels can agree more than differ, and each patch's (x, y) move to get there.

    A patch moves up to 16 pixels. Each difference between neighbours' moves costs its square times `stiffness`.
    """
    columns, lines = probe.shape
    if any(plane.shape != probe.shape or plane.dtype != np.uint32 for plane in (probe, clear, enrolled)):
        raise ValueError("the three maps must be strips of one size")
    if lines % PATCH or not (0 < lines <= MAX_SIDE and 0 < columns * PATCH <= MAX_SIDE and 0 <= stiffness <= PATCH**2):
        raise ValueError(f"cannot match maps of {columns * PATCH} x {lines} pixels with a stiffness of {stiffness}")
    moves = np.empty((lines // PATCH, columns, 2), np.int32)
    planes = (ffi.from_buffer("uint32_t[]", np.ascontiguousarray(plane)) for plane in (probe, clear, enrolled))
    total: int = lib.sg_match_creases(*planes, columns, len(moves), stiffness, ffi.from_buffer("int32_t[]", moves))
    if total == np.iinfo(np.int32).min:
        raise MemoryError
    return total, moves
