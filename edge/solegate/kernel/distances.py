"""Weighted squared distances from a few points to very many, through native/distances.c."""

import numpy as np

from solegate.arrays import Floats, Packed
from solegate.kernel import ffi, lib

MOST_DIMENSIONS = 2048
_POINT_STEPS, _QUERY_STEPS = 127, 8191  # to the largest coordinate. The sum of their products fits 32 bits.
_HEAD_BYTES = ffi.sizeof("sg_point")


def pack_points(points: Floats, weights: Floats) -> Packed:
    """Round points of (..., dimensions) to a byte for each coordinate, and put their `sg_point` in front."""
    coordinates, heads = _rounded(points, weights, _POINT_STEPS)
    return np.concatenate([heads.view(np.int8), coordinates.astype(np.int8)], axis=-1)


def distances(queries: Floats, weights: Floats, packed: Packed, floor: float) -> Floats:
    """(sets, queries, points): `floor` plus each squared distance, times the weights of both ends.

    `queries` is (sets, queries, dimensions) and `packed` is (points, sets, bytes). Each set is compared with its own.
    """
    (sets, count, dimensions), packed = queries.shape, np.ascontiguousarray(packed)
    if packed.dtype != np.int8 or packed.shape[1:] != (sets, _HEAD_BYTES + dimensions) or dimensions > MOST_DIMENSIONS:
        raise ValueError(f"cannot compare {queries.shape} queries with {packed.dtype} points of {packed.shape}")
    coordinates, heads = _rounded(queries, weights, _QUERY_STEPS)
    heads[..., 1] += floor
    found = np.empty((sets, count, len(packed)), np.float32)
    for number, own in enumerate(np.ascontiguousarray(coordinates, np.int16)):
        query_side = ffi.from_buffer("int16_t[]", own), ffi.from_buffer("sg_point[]", heads[number]), count
        point_side = ffi.from_buffer("int8_t[]", packed) + number * packed.shape[2], len(packed), packed.strides[0]
        lib.sg_distances(*query_side, *point_side, dimensions, ffi.from_buffer("float[]", found[number]))
    return found


def _rounded(points: Floats, weights: Floats, most_steps: int) -> tuple[Floats, Floats]:
    """The coordinates in whole steps, and the fields of each point's `sg_point`."""
    heads = np.empty((*points.shape[:-1], 3), np.float32)
    step = abs(points).max(axis=-1) / most_steps + 1e-20
    coordinates = np.rint(points / step[..., None])
    heads[..., 0], heads[..., 1], heads[..., 2] = step, np.vecdot(coordinates, coordinates) * step * step, weights
    return coordinates, heads
