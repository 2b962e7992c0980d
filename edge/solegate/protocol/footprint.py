"""The force on each disc of a pair of mats, for a person to look at. It is biometric, and so travels sealed."""

from dataclasses import dataclass

import numpy as np

from solegate.arrays import Floats
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.packing import pack, unpack


@dataclass(frozen=True, eq=False)
class Footprint:
    geometry: Geometry
    force_n: Floats  # on each channel

    @classmethod
    def of(cls, stride: Stride) -> "Footprint":
        """The peak of each disc."""
        return cls(stride.geometry, np.concatenate([step.force_n.max(axis=0) for step in stride.steps]))

    def to_bytes(self) -> bytes:
        return pack([self.geometry.model_dump_json().encode(), self.force_n.astype("<f2").tobytes()])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Footprint":
        geometry, force_n = unpack(data)
        return cls(Geometry.model_validate_json(geometry), np.frombuffer(force_n, "<f2").astype(np.float32))
