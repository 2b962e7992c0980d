"""The mat's samples on the local socket: a line of JSON for each block or gap, and after a block's its counts."""

import json
from io import BufferedIOBase

import numpy as np

from solegate.mat.stream import Block, Gap


def encode_samples(samples: Block | Gap) -> bytes:
    if isinstance(samples, Gap):
        return json.dumps({"cause": samples.cause, "lost_s": samples.lost_s, "pair": samples.pair}).encode() + b"\n"
    header = {"shape": samples.counts.shape, "read_at": samples.read_at, "failed": sorted(samples.failed_channels)}
    header |= {"pair": samples.pair, "simulated": samples.simulated}
    return json.dumps(header).encode() + b"\n" + samples.counts.tobytes()


def decode_samples(header_line: bytes, stream: BufferedIOBase) -> Block | Gap | None:
    """Read one block or gap, or None if the stream ends first."""
    header = json.loads(header_line)
    pair = header.get("pair", 0)
    if "cause" in header:
        return Gap(header["cause"], header["lost_s"], pair)
    counts = np.empty(header["shape"], np.int16)
    whole = stream.readinto(counts.data) == counts.nbytes
    failed, simulated = frozenset(header["failed"]), header.get("simulated", False)
    return Block(counts, header["read_at"], failed, pair, simulated) if whole else None
