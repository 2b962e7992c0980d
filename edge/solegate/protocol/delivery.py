"""A model on its way to a unit, from a desk or from another unit."""

import struct
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from solegate.errors import SolegateError
from solegate.packing import pack, unpack
from solegate.protocol.messages import Message
from solegate.schema import Label

PIECE_BYTES = 1 << 17  # what a unit parses and unseals in a few milliseconds, so that no guest waits for it
MOST_MODEL_BYTES = 64 << 20  # a unit holds it in memory while it arrives. One for strides and soles takes 4 MB.
_PLACE = struct.Struct("<II")  # offset, total

Kind = Literal["first", "improved", "sent", "rollback"]


class Delivery(Message):
    """An order to run a model at every unit. A later one replaces it."""

    serial: int = Field(ge=1, lt=2**62, description="Above that of every delivery that its sender knew of.")
    version: Label | None = Field(description="Null means the model of each unit's own settings or release, if any.")
    kind: Kind = Field(description="A `first` model was compared with none, so it replaces none.")
    time_s: float
    operator: str

    @property
    def rank(self) -> tuple[int, str, str, float]:
        """Its place among deliveries. Two that were made apart can share a serial, and all units must choose alike."""
        return self.serial, self.version or "", self.kind, self.time_s


@dataclass(frozen=True)
class Piece:
    """A stretch of a packed model. Each names its delivery, so the pieces of one model may come from anyone."""

    delivery: Delivery
    offset: int
    total: int
    content: bytes

    @classmethod
    def of(cls, delivery: Delivery, package: bytes, offset: int) -> Self:
        return cls(delivery, offset, len(package), package[offset : offset + PIECE_BYTES])

    def to_bytes(self) -> bytes:
        return pack([self.delivery.model_dump_json().encode(), _PLACE.pack(self.offset, self.total), self.content])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            delivery, place, content = unpack(data)
            offset, total = _PLACE.unpack(place)
            return cls(Delivery.model_validate_json(delivery), offset, total, content)
        except (ValueError, struct.error):
            raise SolegateError("That is no piece of a model that this unit can read. Update it.") from None
