"""The local socket's protocol.

The client sends one line of JSON: a command's arguments, with its name under "command". Lines of progress may come
back, and then one with the reply. The request {"command": "samples"} instead gets a line for each block or gap,
a block's being followed by its counts.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from solegate.mat.stream import Block, Gap

SAMPLES = "samples"


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """A short name for the socket at `path`. An address holds 107 bytes, and a state folder's may be longer."""
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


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
