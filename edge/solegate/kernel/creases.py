"""Elastic matching of two binary maps, in patches."""

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Mask
from solegate.kernel import ffi, lib

PATCH = 32
GRID: tuple[int, int] = (lib.SG_CREASE_ROWS, lib.SG_CREASE_COLUMNS)
SHAPE = (GRID[0] * PATCH, GRID[1] * PATCH)
MAX_STIFFNESS = 64
_MAP_BYTES = ffi.sizeof("sg_creases")
_MAP = ffi.typeof("sg_creases *")
_BLANK = (np.indices(SHAPE) // 2).sum(axis=0) % 2 == 0  # a chequerboard in each phase agrees with nothing


def pack_map(dark: Mask, skin: Mask) -> bytes:
    """The kernel's `sg_creases`. Only pixels of `skin` count."""
    if dark.shape != SHAPE or skin.shape != SHAPE:
        raise ValueError(f"a map is {SHAPE} pixels, not {dark.shape} and {skin.shape}")
    dark = np.where(skin, dark, _BLANK)
    planes = np.array([*(dark[y::2, x::2] for y in (0, 1) for x in (0, 1)), skin[::2, ::2]])
    return np.packbits(planes, axis=2, bitorder="little").view(np.uint16).transpose(0, 2, 1).tobytes()


def match_maps(probe: bytes, enrolled: bytes, stiffness: int) -> float:
    """The best correlation as each patch moves up to 16 pixels, less `stiffness` for each squared pixel of stretch."""
    return _match(probe, enrolled, stiffness, ffi.NULL)


def find_moves(probe: bytes, enrolled: bytes, stiffness: int) -> NDArray[np.int32]:
    """The (x, y) by which each patch moves in that match."""
    moves = np.empty((*GRID, 2), np.int32)
    _match(probe, enrolled, stiffness, ffi.from_buffer("int32_t[]", moves))
    return moves


def _match(probe: bytes, enrolled: bytes, stiffness: int, moves: object) -> float:
    if len(probe) != _MAP_BYTES or len(enrolled) != _MAP_BYTES or not 0 <= stiffness <= MAX_STIFFNESS:
        raise ValueError(f"cannot match maps of {len(probe)} and {len(enrolled)} bytes at a stiffness of {stiffness}")
    score: float = lib.sg_match_creases(ffi.from_buffer(_MAP, probe), ffi.from_buffer(_MAP, enrolled), stiffness, moves)
    return score
