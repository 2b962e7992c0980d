"""Fetching the bridge's bytes and unpacking its samples. The constants come from native/block.h."""

import os

import numpy as np

from solegate.arrays import Counts
from solegate.kernel import ffi, lib

BLOCK_BYTES: int = ffi.sizeof("struct sg_block")
BLOCK_SCANS: int = lib.SG_BLOCK_SCANS
BLOCKS_HELD: int = lib.SG_BLOCKS_HELD
CHANNELS: int = lib.SG_CHANNELS
SCAN_HZ: int = lib.SG_SCAN_HZ
ADC_INPUTS: int = lib.SG_ADC_INPUTS
BLOCK_S = BLOCK_SCANS / SCAN_HZ


def gather(fd: int, due: int, wanted: int) -> bytes:
    """Read up to `wanted` bytes from a non-blocking device, waiting only for the first `due` of them."""
    buffer = bytearray(wanted)
    count = lib.sg_gather(fd, ffi.from_buffer("uint8_t[]", buffer), due, wanted)
    if count < 0:
        raise OSError(-count, os.strerror(-count))
    return bytes(memoryview(buffer)[:count])


def unpack(blocks: bytes, channels: int) -> Counts:
    count, rest = divmod(len(blocks), BLOCK_BYTES)
    if rest or channels % 2 or not 0 < channels <= CHANNELS:
        raise ValueError(f"cannot unpack {channels} channels from {len(blocks)} bytes")
    counts = np.empty((count * BLOCK_SCANS, channels), np.int16)
    lib.sg_unpack(ffi.from_buffer("struct sg_block[]", blocks), count, channels, ffi.from_buffer("int16_t[]", counts))
    return counts
