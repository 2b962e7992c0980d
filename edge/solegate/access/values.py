"""What goes into the gate and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from solegate.arrays import Mask
from solegate.evidence import Evidence

Answer = Literal["accept", "retry", "deny"]


@dataclass(frozen=True)
class Look:
    """A capture's evidence against a gallery."""

    guests: Sequence[str]  # keys, in the evidence's order
    valid: Mask  # whose pass holds here and now
    evidence: Evidence
    joint: Evidence | None = None  # a second stride, scored together with the first


@dataclass(frozen=True)
class Attempt:
    """What the gate remembers of one person's try at the door."""

    claim: str | None = None
    looks: int = 0
    leads: Mapping[str, float] = field(default_factory=dict)  # the rarity that its strides reached, for the best few
    lapses_s: float = 0


@dataclass(frozen=True)
class Decision:
    answer: Answer
    reason: str
    guest: str | None = None  # a key, if accepted or claimed
    score: float | None = None
    rarity: float | None = None
