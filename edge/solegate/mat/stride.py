"""A stride as force on each sensor: what is scored, and what an enrolment keeps."""

import math
import struct
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.kernel.steps import expand_step
from solegate.mat.geometry import FRAME_HZ, Geometry

__all__ = ["FRAME_HZ", "QUANTUM_N", "Step", "Stride"]

QUANTUM_N = 0.125  # a third of a sensor's noise. The detector rounds to it, so storing a stride loses nothing.
MAX_FRAMES = 10 * FRAME_HZ

_VERSION = 1
_HEADER = struct.Struct("<2sBBH")  # magic, version, oldest version that can read it, bytes of geometry
_STEP = struct.Struct("<dH")  # start_s, frames
_MAX_BYTES = 8 << 20
_LOADED, _DEAD = 1, 2  # the flags of a sensor
_IS_LOADED, _IS_DEAD = (bytes(bool(flags & flag) for flags in range(256)) for flag in (_LOADED, _DEAD))
_SIMULATED = b"S"  # after the steps, where release 0.1 does not look


@dataclass(frozen=True, eq=False)
class Step:
    """One foot on one mat, from heel strike to toe-off."""

    force_n: Floats  # (frames, per_mat) at FRAME_HZ, never negative; exactly zero where a sensor was not touched
    start_s: float = 0.0  # after the heel strike of the stride's first step
    dead: frozenset[int] = frozenset()  # sensors of this mat that are known to be bad; their force is zero

    @property
    def stance_s(self) -> float:
        return len(self.force_n) / FRAME_HZ

    def turned(self) -> "Step":
        """The same step with the mat turned half round, which reverses the order of its sensors."""
        last = self.force_n.shape[1] - 1
        return Step(self.force_n[:, ::-1].copy(), self.start_s, frozenset(last - sensor for sensor in self.dead))


@dataclass(frozen=True, eq=False)
class Stride:
    """Two steps in the order they were taken, either foot first. Positions are as an entering guest sees the mat."""

    first: Step
    second: Step
    geometry: Geometry
    simulated: bool = False  # the feet are invented, and so is a model that learns from them

    @property
    def steps(self) -> tuple[Step, Step]:
        return self.first, self.second

    def turned(self) -> "Stride":
        """A leaving stride as if it were entering."""
        return replace(self, first=self.first.turned(), second=self.second.turned())

    def thinned(self, geometry: Geometry) -> "Stride":
        """What a mat with only some of these sensors would have measured. See `Geometry.thinned`."""
        kept = np.flatnonzero(np.isin(self.geometry.places, geometry.places))
        first, second = (
            Step(
                step.force_n.take(kept, axis=1),
                step.start_s,
                frozenset(np.flatnonzero(np.isin(kept, list(step.dead))).tolist()),
            )
            for step in self.steps
        )
        return replace(self, first=first, second=second, geometry=geometry)

    def to_bytes(self) -> bytes:
        geometry = self.geometry.model_dump_json(exclude_none=True).encode()
        body = geometry + _pack(self.first) + _pack(self.second) + (_SIMULATED if self.simulated else b"")
        return _HEADER.pack(b"ST", _VERSION, _VERSION, len(geometry)) + zlib.compress(body)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Stride":
        try:
            magic, _, oldest_reader, size = _HEADER.unpack_from(data)
            if magic == b"ST" and oldest_reader > _VERSION:
                raise SolegateError("A stored stride is in a newer format. Update this unit.")
            inflater = zlib.decompressobj()
            body = inflater.decompress(data[_HEADER.size :], _MAX_BYTES)
            if magic != b"ST" or not inflater.eof:
                raise ValueError("not a whole stride")
            geometry = _read_geometry(body[:size])
            first, offset = _unpack(body, size, geometry.per_mat)
            second, offset = _unpack(body, offset, geometry.per_mat)
        except (ValueError, struct.error, zlib.error) as error:
            raise SolegateError("A stored stride is damaged. Enrol the guest again.") from error
        return cls(first, second, geometry, body.startswith(_SIMULATED, offset))


@lru_cache(maxsize=8)
def _read_geometry(text: bytes) -> Geometry:
    return Geometry.model_validate_json(text)


def _pack(step: Step) -> bytes:
    """Encode a step. Only loaded sensors are kept, each as its changes from frame to frame, which compress well."""
    quanta = np.rint(step.force_n.T / QUANTUM_N).clip(0, 32767).astype("<i2")
    loaded = quanta.any(axis=1)
    flags = loaded.astype(np.uint8) * _LOADED
    flags[list(step.dead)] |= _DEAD
    changes = np.diff(quanta[loaded], axis=1, prepend=np.int16(0))
    return b"".join([_STEP.pack(step.start_s, len(step.force_n)), flags.tobytes(), changes.tobytes()])


def _unpack(body: bytes, offset: int, sensors: int) -> tuple[Step, int]:
    start_s, frames = _STEP.unpack_from(body, offset)
    if not (0 < frames <= MAX_FRAMES and math.isfinite(start_s)):
        raise ValueError("not a step")
    (flags,) = struct.unpack_from(f"{sensors}s", body, offset + _STEP.size)
    loaded, dead = flags.translate(_IS_LOADED), flags.translate(_IS_DEAD)
    start = offset + _STEP.size + sensors
    end = start + 2 * frames * loaded.count(1)
    force_n = expand_step(body[start:end], loaded, frames, QUANTUM_N)
    return Step(force_n, start_s, frozenset(compress(range(sensors), dead) if 1 in dead else ())), end
