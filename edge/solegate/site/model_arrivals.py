"""Putting the pieces of a model together."""

from solegate.errors import ErrorCode, Refused
from solegate.protocol.delivery import MOST_MODEL_BYTES, Delivery, Piece

MOST_AT_ONCE = 2  # one that a desk has given up must not keep another out


class Arrivals:
    def __init__(self) -> None:
        self._partial: dict[Delivery, bytearray] = {}

    def received(self, delivery: Delivery) -> int:
        """The bytes that are here, which is the offset of the next piece."""
        return len(self._partial.get(delivery, b""))

    def add(self, piece: Piece) -> bytes | None:
        """Take a piece, and return the packed model once it is whole. A piece may come twice."""
        received = self.received(piece.delivery)
        if max(piece.total, piece.offset + len(piece.content)) > MOST_MODEL_BYTES:
            raise Refused(ErrorCode.LIMIT, f"The model is over {MOST_MODEL_BYTES >> 20} MB. Send it as an update.")
        if piece.offset > received:
            raise Refused(ErrorCode.BUSY, "The unit has lost the start of the model. Send it again.")
        package = self._partial.pop(piece.delivery, bytearray())
        package += piece.content[received - piece.offset :]
        if len(package) >= piece.total:
            return bytes(package)
        self._partial = dict([*self._partial.items(), (piece.delivery, package)][-MOST_AT_ONCE:])
        return None
