"""What the gate is told. Times are on one steady clock, except for `Situation.wall_s`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

from solegate.access.check_in import Arrival, Grant, check_in
from solegate.access.passes import Now
from solegate.access.premises import Premises
from solegate.access.reasons import Reason
from solegate.arrays import Floats, Indices, Mask
from solegate.evidence import Evidence
from solegate.roster.guest import Guest

if TYPE_CHECKING:
    from solegate.access.outcome import Admission


class Guests(Protocol):
    def guest(self, key: str | None) -> Guest | None: ...
    def wearers(self, wristband: str) -> list[Guest]: ...


@dataclass(frozen=True)
class Situation:
    """How things stand when something happens."""

    wall_s: float  # Unix time, for passes
    guests: Guests
    locked_down: bool = False
    store_is_damaged: bool = False  # an erasure or a lockdown might not get through to it
    is_catching_up: bool = False  # an old copy may hold a guest who has been erased since
    has_unstored_order: bool = False
    knows_the_time: bool = True
    cannot_read_rules: bool = False
    controller_is_away: bool = False
    premises: Premises = field(default_factory=Premises)
    returning: str | None = None  # a guest who has just stepped back. Only the gate sets it.

    @property
    def closure(self) -> Reason | None:
        """Why nobody may come in."""
        if self.store_is_damaged:
            return Reason.DAMAGED_STORE
        if self.locked_down:
            return Reason.LOCKDOWN
        if self.has_unstored_order:
            return Reason.UNSTORED_ORDER
        if self.cannot_read_rules:
            return Reason.UNREADABLE_RULES
        return Reason.CATCHING_UP if self.is_catching_up else None

    def why_not(self, guest: Guest, door: str) -> Reason | None:
        """Why the guest may not come in at this door now, or None if they may."""
        return answer if isinstance(answer := self.check_in(guest, door), Reason) else None

    @property
    def now(self) -> Now:
        wall_minute = self.premises.wall_minute
        return Now(self.wall_s, self.knows_the_time, wall_minute(self.wall_s) if wall_minute else None)

    def check_in(self, guest: Guest, door: str) -> Grant | Reason:
        return check_in(Arrival(guest, door, self.now, self.premises, resumes=guest.key == self.returning))


@dataclass(frozen=True)
class Look:
    """One capture, compared with a gallery."""

    guests: Sequence[str]  # keys, in the evidence's order
    valid: Mask  # whose pass holds here and now
    evidence: Evidence
    probe: Floats | None = None  # a stride's description, which the gate keeps for a second stride
    with_earlier: Callable[[Floats, Indices], Floats] | None = None  # joint rarities with an earlier probe, by row


@dataclass(frozen=True)
class Attempt:
    """What the gate remembers of one person's try at the door."""

    claims: tuple[str, ...] = ()  # whom they may be. In a queue, several guests can have tapped and not yet walked.
    looks: int = 0
    leads: Mapping[str, float] = field(default_factory=dict)  # the rarity that its strides reached, for the best few
    probe: Floats | None = None
    strides: tuple[object, ...] = ()  # that were refused

    @property
    def claimant(self) -> str | None:
        return self.claims[0] if len(self.claims) == 1 else None


@dataclass(frozen=True)
class Tap:
    at_s: float
    wristband: str
    waited_s: float = 0  # before the gate heard of it
    leaving: bool = False  # at a second reader, on the door's inner side


@dataclass(frozen=True)
class Claim:
    """An operator says who is about to walk in."""

    at_s: float
    guest: Guest


@dataclass(frozen=True)
class Open:
    """An operator opens the door."""

    at_s: float
    people: int
    longer: bool
    operator: str


@dataclass(frozen=True)
class Walk:
    """Something crossed the mats. With neither a look nor a flaw, the unit has no model for strides."""

    began_s: float
    ended_s: float
    look: Look | None = None
    flaw: Reason | None = None
    stride: object = None  # only ever handed back, to be learnt from
    people: int = 1
    leaving: bool = False  # against the mat's direction
    waited_s: float = 0
    # Only on a lane:
    first: "Walk | None" = None  # the crossing of the first pair, if both pairs gave a look
    decided_s: float = -math.inf  # it may have waited for a second crossing, or for those ahead
    is_through: bool = False  # they were let in or counted before they stopped between the pairs


def as_one_walk(parts: Sequence[Walk]) -> Walk:
    """Join the crossings of a lane. A flaw on one pair leaves the other's stride to stand alone."""
    *earlier, last = [part for part in parts if part.look] or [min(parts, key=lambda part: part.flaw is not None)]
    return replace(last, began_s=parts[0].began_s, ended_s=parts[-1].ended_s, first=earlier[0] if earlier else None)


@dataclass(frozen=True)
class HalfWalk:
    """Someone has crossed the first pair of a lane. Unless that lets them in, it leaves no trace."""

    first: Walk


@dataclass(frozen=True)
class RestOfWalk:
    """The walk of a guest whom a `HalfWalk` let in is over, with or without a crossing of the second pair."""

    admission: "Admission"
    second: Walk | None


@dataclass(frozen=True)
class ScanBegun:
    at_s: float


@dataclass(frozen=True)
class ScanEnded:
    """The scanner has finished, with either a look or a flaw."""

    at_s: float
    attempt: Attempt  # as the gate handed it out
    look: Look | None = None
    flaw: Reason | None = None
    ball_is_left: bool = False  # a fine scan could still be taken


@dataclass(frozen=True)
class Passed:
    """A turnstile reports that someone has gone through."""

    at_s: float


@dataclass(frozen=True)
class ControllerAnswer:
    at_s: float
    opens: bool


@dataclass(frozen=True)
class Quiet:
    """Time has passed."""

    at_s: float


Happening = (
    Tap | Claim | Open | Walk | HalfWalk | RestOfWalk | ScanBegun | ScanEnded | Passed | ControllerAnswer | Quiet
)


def time_of(happening: Happening) -> float:
    match happening:
        case Walk():
            return happening.ended_s
        case HalfWalk():
            return happening.first.ended_s
        case RestOfWalk():
            return happening.second.ended_s if happening.second else math.inf
    return happening.at_s
