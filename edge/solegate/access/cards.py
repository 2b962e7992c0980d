"""A wristband's number as the bits of a card, in which OSDP readers and access controllers speak of it."""

from typing import Literal, NamedTuple

from solegate.roster.tags import PRINTED_DIGITS, code_in, printed_on

CardFormat = Literal["wiegand26", "wiegand34", "wiegand37", "raw"]
WIEGAND_BITS = {"wiegand26": 26, "wiegand34": 34, "wiegand37": 37}


class Card(NamedTuple):
    """So many bits, from the top of the first byte on."""

    data: bytes
    bits: int

    @property
    def number(self) -> str:
        """A Wiegand card's number in decimal, as it is printed on a tag. Any other card's bits, in hex."""
        if self.bits in WIEGAND_BITS.values():
            value = int.from_bytes(self.data) >> (-self.bits % 8 + 1) & ((1 << self.bits - 2) - 1)
            if _wiegand(value, self.bits) == self:
                return f"{value:0{PRINTED_DIGITS}}"
        return self.data.hex().upper()


def card_for(wristband: str, format: CardFormat) -> Card | None:
    """The card for a wristband's number. None if it does not fit, for a number cut short may be someone else's."""
    if format == "raw":
        try:
            data = bytes.fromhex(code_in(wristband) or wristband)
        except ValueError:
            return None
        return Card(data, 8 * len(data))
    value, bits = printed_on(wristband), WIEGAND_BITS[format]
    return _wiegand(value, bits) if value is not None and value.bit_length() <= bits - 2 else None


def _wiegand(value: int, bits: int) -> Card:
    """Put an even parity bit before the first half, and an odd one after the second. A middle bit is in both."""
    width = bits - 2
    first_half, second_half = value >> width // 2, value & ((1 << (width + 1) // 2) - 1)
    word = (first_half.bit_count() % 2) << (bits - 1) | value << 1 | (1 - second_half.bit_count() % 2)
    return Card((word << -bits % 8).to_bytes((bits + 7) // 8), bits)
