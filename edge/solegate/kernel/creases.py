"""Elastic matching of two binary maps, in patches."""

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Mask
from solegate.kernel import ffi, lib

PATCH = 32
GRID: tuple[int, int] = (lib.SG_CREASE_ROWS, lib.SG_CREASE_COLUMNS)
SHAPE = (GRID[0] * PATCH, GRID[1] * PATCH)
MAX_STIFFNESS = 64
MAP_BYTES = ffi.sizeof("sg_creases")
_MAP = ffi.typeof("sg_creases *")
_BLANK = (np.indices(SHAPE) // 2).sum(axis=0) % 2 == 0  # a chequerboard in each phase agrees with nothing

Moves = NDArray[np.int32]  # (x, y) for each patch of GRID


def pack_map(dark: Mask, skin: Mask) -> bytes:
    """Pack a crease map into the kernel's `sg_creases`. Only pixels of `skin` count in a match."""
    if dark.shape != SHAPE or skin.shape != SHAPE:
        raise ValueError(f"a map is {SHAPE} pixels, not {dark.shape} and {skin.shape}")
    dark = np.where(skin, dark, _BLANK)
    planes = np.array([*(dark[y::2, x::2] for y in (0, 1) for x in (0, 1)), skin[::2, ::2]])
    return np.packbits(planes, axis=2, bitorder="little").view(np.uint16).transpose(0, 2, 1).tobytes()


def unpack_skin(packed: bytes) -> Mask:
    """The skin mask of a packed map, at half the map's resolution."""
    words = np.frombuffer(packed, np.uint16).reshape(5, GRID[1], -1)[-1]
    return np.unpackbits(words.T.copy().view(np.uint8), axis=1, bitorder="little") > 0


def match_maps(probe: bytes, enrolled: bytes, stiffness: int, barred: Moves | None = None) -> float:
    """The best correlation as each patch moves up to 16 pixels, less `stiffness` for each squared pixel of stretch.

    A patch earns nothing within a pixel of its `barred` move.
    """
    return _match(probe, enrolled, stiffness, barred, None)


def find_moves(probe: bytes, enrolled: bytes, stiffness: int, barred: Moves | None = None) -> Moves:
    """How far each patch moves in the best match that `match_maps` finds."""
    moves = np.empty((*GRID, 2), np.int32)
    _match(probe, enrolled, stiffness, barred, moves)
    return moves


def _match(probe: bytes, enrolled: bytes, stiffness: int, barred: Moves | None, moves: Moves | None) -> float:
    if len(probe) != MAP_BYTES or len(enrolled) != MAP_BYTES or not 0 <= stiffness <= MAX_STIFFNESS:
        raise ValueError(f"cannot match maps of {len(probe)} and {len(enrolled)} bytes at a stiffness of {stiffness}")
    maps = ffi.from_buffer(_MAP, probe), ffi.from_buffer(_MAP, enrolled)
    score: float = lib.sg_match_creases(*maps, stiffness, _pointer(barred), _pointer(moves))
    return score


def _pointer(moves: Moves | None) -> object:
    if moves is None:
        return ffi.NULL
    if moves.shape != (*GRID, 2) or moves.dtype != np.int32:
        raise ValueError(f"moves are {(*GRID, 2)} of int32, not {moves.shape} of {moves.dtype}")
    return ffi.from_buffer("int32_t[]", moves)
