"""What a unit publishes. Commands and their results are in control/."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

EventType = Literal[
    "door_opened",
    "exit",
    "tailgate",
    "crossing",
    "carrying",
    "claim_refused",
    "enrolled",
    "erased",
    "biometrics_dropped",
    "lockdown",
    "lockdown_ended",
    "sensor_fault",
    "mat_fault",
    "scanner_fault",
    "fault",
    "recovered",
    "exit_button",
    "door_forced",
    "door_held",
    "door_closed",
    "fire",
    "fire_cleared",
    "restored",
    "update",
]
Method = Literal["plda", "svm", "stride", "scan", "wristband"]
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


def iso_time(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Message(BaseModel):
    """A reader ignores fields that it does not know, and a field that is added gets a default: releases can mix."""

    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


class Journalled(Message):
    id: str = Field(description="Unique for ever. A message may arrive twice, with the same id.")
    journal: str = Field(description="Changes when the unit's store is new or restored.")
    seq: int = Field(description="Counts a journal's verdicts and events together, with no gaps.")
    time: Time
    late: bool = Field(description="An earlier run left it behind, or it waited over 2 s.")
    guest: str | None = Field(description="A name. Null if there is no guest, or they have been erased.")
    guest_key: str | None


class VerdictBody(Message):
    decision: Literal["accept", "retry", "deny"]
    reason: str
    score: float | None = Field(description="The method's own score for the best or the claimed guest.")
    rarity: float | None = Field(description="An impostor does as well once in 10**rarity comparisons.")
    latency_ms: float = Field(description="From reading the end of the capture to the decision.")
    method: Method = Field(description="`stride` is a stride at a unit with no model for it.")
    model: str | None


class Verdict(VerdictBody, Journalled):
    """One for each entering stride, scan or wristband-only tap."""


class EventBody(Message):
    type: EventType
    detail: dict[str, Any] = Field(description="Depends on the type.")


class Event(EventBody, Journalled):
    """Something other than a decision."""


class Fault(Message):
    part: str
    cause: str = Field(description="One line, with what to do about it.")


class MatOutlook(Message):
    """What the mat alone can do for the guests whose pass holds now."""

    guests: int
    stranger_percent: float
    admitted_percent: float = Field(description="Of guests, on one stride with no claim, as expected from training.")
    extrapolated: bool = Field(description="The threshold lies beyond what training could measure.")


class Presence(Message):
    """The last will. A unit that stops cleanly, and one that is online, give the whole status."""

    state: Literal["online", "offline"]


class Status(Presence):
    """Retained."""

    unit: str
    role: Literal["door", "reception"]
    version: str
    release: str | None
    model: str | None
    simulated: bool = Field(description="The model's thresholds come from invented feet.")
    time: Time
    clock_trusted: bool
    journal: str
    first_seq: int
    last_seq: int
    delivered_seq: int
    guests: int
    caught_up: bool = Field(description="Since it connected, it has got all the guests that the broker holds.")
    lockdown: bool
    site_key: str | None = Field(description="A fingerprint, equal on all units of a site.")
    mat: MatOutlook | None
    working: dict[str, bool]
    faults: list[Fault]
    warnings: list[str]
    source: dict[str, str | int] = Field(description="The bridge's version and counters.")
    sensors: dict[int, str] = Field(description="Bad channels, and what is wrong with each.")


class Reply(Message):
    """One for each command, with either a result or an error."""

    id: str | None = Field(description="Null if the command had none that could be read.")
    result: dict[str, Any] | None = None
    error: str | None = None


class Progress(Message):
    """How a live enrolment is going, ahead of its reply."""

    id: str
    kept: int
    needed: int
    note: str
