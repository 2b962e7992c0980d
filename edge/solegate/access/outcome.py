"""What the gate answers. Whoever asked carries it out, and changes none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from solegate.access.cards import Card
from solegate.access.happenings import Attempt
from solegate.access.passages import Note
from solegate.access.reasons import Reason

Answer = Literal["accept", "retry", "deny"]


@dataclass(frozen=True)
class Decision:
    answer: Answer
    reason: Reason
    guest: str | None = None  # a key
    score: float | None = None
    rarity: float | None = None
    wristband: str | None = None  # a number that was tapped, and is nobody's
    card: Card | None = None  # to report to a controller


@dataclass(frozen=True)
class Admission:
    """A guest whom the first pair of a lane let in, and the strides of their attempt so far."""

    decision: Decision
    strides: Sequence[object]


@dataclass(frozen=True)
class Notice:
    """An event for the journal."""

    type: Literal[
        "door_opened", "passage", "tailgate", "exit", "crossing", "claim_refused",
        "second_entry", "overstay", "stepped_back", "wrong_way", "entered", "release_unused", "unreleased_passage",
    ]  # fmt: skip
    guest: str | None = None
    detail: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Refusal:
    """Why a claim or an operator's order was not taken."""

    reason: Reason
    wait_s: float = 0


@dataclass(frozen=True)
class Spending:
    """An entry on a pass that counts its visits or its time."""

    guest: str
    serial: str
    visits: int


@dataclass(frozen=True)
class Outcome:
    decision: Decision | None = None
    notices: Sequence[Notice] = ()
    unlock: Literal["usual", "longer"] | None = None
    pulses: int = 0  # for a turnstile, in place of `unlock`
    controller_said: Answer | None = None  # of a card that was reported
    refusal: Refusal | None = None
    scan: Attempt | None = None  # take a scan, and hand this back with it
    keep: Sequence[tuple[str, object]] = ()  # strides for training, each with its guest's key
    strides: Sequence[object] = ()  # of the attempt that let a guest in, oldest first
    admission: Admission | None = None  # hand this back with the rest of the walk
    accepted_earlier: Decision | None = None  # the verdict that `strides` belong to, if it is not `decision`
    notes: Sequence[Note] = ()  # for the site's log, if it keeps one
    spending: Spending | None = None
    lets_out: bool = False  # so it opens even if nothing can be written

    @property
    def accepts(self) -> bool:
        return self.decision is not None and self.decision.answer == "accept"

    @property
    def light(self) -> Answer | None:
        """What the guest is shown. A card has no light until the controller has answered it."""
        if self.decision and not self.decision.card:
            return self.decision.answer
        return "deny" if self.refusal else self.controller_said

    def then(self, more: "Outcome") -> "Outcome":
        """Add another outcome's events, notes, spending, pulses and light."""
        return replace(
            self,
            notices=[*self.notices, *more.notices],
            notes=[*self.notes, *more.notes],
            spending=more.spending or self.spending,
            pulses=self.pulses + more.pulses,
            controller_said=more.controller_said or self.controller_said,
        )
