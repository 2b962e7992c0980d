"""Invented people. A name is a person: it gives them their walk, their soles and a wristband."""

import zlib
from dataclasses import dataclass
from itertools import product

import numpy as np

from solegate.roster.roster import fold
from solegate.roster.tags import with_checksum
from solegate.sole.scan import Scan
from solegate_tools.simulator.sole import scan_of
from solegate_tools.simulator.walker import Walker

_FIRST = "Ada Ben Chiara Dev Elif Finn Greta Hugo Ines Jonas Kofi Lena Mateo Noor Oskar Priya Rosa Sami Tove Yuki Zoë"
_LAST = "Acorn Bramble Clover Elm Fern Heath Ivy Larch Linden Moss Müller Nettle Oak Pine Reed Sorrel Thorn Willow Yew"
_NAMES = [f"{first} {last}" for first, last in product(_FIRST.split(), _LAST.split())]
_STEP = 101  # shares no factor with the number of names, so each comes up once


@dataclass(frozen=True)
class Person:
    name: str

    @property
    def seed(self) -> int:
        return zlib.crc32(fold(self.name).encode())

    @property
    def walker(self) -> Walker:
        return Walker(self.seed)

    @property
    def wristband(self) -> str:
        """The number of the person's own wristband. Reception may have given them another."""
        return with_checksum(f"0F{self.seed:08X}")

    def soles(self) -> Scan:
        return scan_of(self.seed, np.random.default_rng())


@dataclass(frozen=True)
class Regular:
    """A guest whom every sandbox has, and who shows one thing."""

    name: str
    story: str
    tickets: tuple[str, ...] = ("year",)
    is_enrolled: bool = True
    is_scanned: bool = False
    groups: tuple[str, ...] = ()


REGULARS = (
    Regular(
        "Alma Alder",
        "A member with the sauna, known by her stride or a scan.",
        ("year", "year, sauna"),
        is_scanned=True,
    ),
    Regular("Bruno Birch", "A member without the sauna.", is_scanned=True),
    Regular("Cleo Cedar", "Has a card for ten visits.", ("ten visits",)),
    Regular("Hana Hazel", "Has only a wristband.", is_enrolled=False),
    Regular("Jon Juniper", "Is enrolled, and has no ticket.", ()),
    Regular("Robin Rowan", "Works here.", ("year", "year, sauna"), groups=("staff",)),
)
STRANGER = "A stranger"


def day_guest(number: int) -> Person:
    rounds, place = divmod(number, len(_NAMES))
    return Person(_NAMES[place * _STEP % len(_NAMES)] + (f" {rounds + 1}" if rounds else ""))
