"""What the gate needs to know of a door's settings and its model."""

from dataclasses import dataclass, field

from solegate.access.cards import CardFormat
from solegate.access.risk import Risks
from solegate.evidence import Modality


@dataclass(frozen=True)
class TurnstileRules:
    wait_s: float = 8  # for which it stays released


@dataclass(frozen=True)
class ControllerRules:
    format: CardFormat = "wiegand26"
    lights_green: bool = True  # when it opens
    has_relay: bool = False  # by which an operator can open without it


@dataclass(frozen=True)
class Rules:
    door: str
    risks: Risks = field(default_factory=Risks)
    recognises: frozenset[Modality] = frozenset({"mat"})  # what it has both a sensor and a model for
    open_s: float = 3
    longer_open_s: float = 10
    keeps_strides: bool = False  # of guests who agreed to training
    model_is_unfit: bool = False  # it comes from simulated feet, and the sensors are real
    is_lane: bool = False  # it has two pairs of mats
    has_mat: bool = True  # and so sees who crosses
    tap_first: bool = False  # feet are compared only with a guest who has claimed
    barrier: TurnstileRules | ControllerRules | None = None  # by default, a lock on the unit's relay
