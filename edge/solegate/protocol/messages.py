"""What a unit publishes. Commands and their results are in the modules beside this one."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from solegate.protocol.learnt import MatLearnt
from solegate.protocol.machine import Machine

PROTOCOL = 2
EventType = Literal[
    "door_opened",
    "passage",
    "entered",
    "release_unused",
    "unreleased_passage",
    "exit",
    "tailgate",
    "stepped_back",
    "wrong_way",
    "second_entry",
    "overstay",
    "overspent",
    "count_corrected",
    "guest_placed",
    "rules_changed",
    "suspended",
    "crossing",
    "carrying",
    "lookalike",
    "claim_refused",
    "guest_changed",
    "conflict",
    "wristband_blocked",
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
    "model",
]
Method = Literal["plda", "svm", "stride", "scan", "wristband"]
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


def iso_time(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Message(BaseModel):
    """What a unit sends. Readers ignore unknown fields, and an added field has a default, so releases can mix."""

    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


class PassInfo(Message):
    """What is null is not limited."""

    id: str
    valid_from: Time | None
    valid_until: Time | None
    doors: list[str] | None
    companions: int
    longer: bool
    ticket: str | None = None
    zones: list[str] | None = None
    hours: list[str] | None = None
    lasts: str | None = None
    visits: int | None = None
    stay: str | None = None
    visits_used: int | None = Field(None, description="Of a pass with `visits`. It is null in an event's `detail`.")
    runs_out: Time | None = Field(None, description="Of a pass that `lasts`, once it has been used.")


class ConsentInfo(Message):
    given: bool
    time: Time
    operator: str


class GuestInfo(Message):
    """`valid_from` to `longer` are of the pass that holds, or else the next or the last. With none, `doors` is []."""

    guest: str
    guest_key: str
    customer: str | None = None
    strides: int
    scans: int
    wristband: str | None
    wristband_blocked: bool
    suspended: bool = False
    groups: list[str] = []
    passes: list[PassInfo] = []
    valid_from: Time | None
    valid_until: Time | None
    doors: list[str] | None
    companions: int
    longer: bool
    recognition: ConsentInfo | None
    learning: ConsentInfo | None = Field(
        None, description="Null until they have been asked. Doors learn only on a yes."
    )
    training: ConsentInfo | None
    conflicts: list[str] = Field([], description="Facts that were changed at units that were apart, and not since.")


class Journalled(Message):
    id: str = Field(description="Unique for ever. A message may arrive twice, with the same id.")
    journal: str = Field(description="Changes when the unit's store is new or restored.")
    seq: int = Field(description="Counts a journal's verdicts and events together, with no gaps.")
    time: Time
    late: bool = Field(description="An earlier run left it behind, or it waited over 2 s.")
    guest: str | None = Field(description="A name. Null if there is no guest, or they have been erased.")
    guest_key: str | None
    customer: str | None = Field(None, description="The guest's id in the ticketing system.")


class VerdictBody(Message):
    decision: Literal["accept", "retry", "deny"]
    reason: str
    score: float | None = Field(description="The method's own score for the best or the claimed guest.")
    rarity: float | None = Field(description="An impostor does as well once in 10**rarity comparisons.")
    latency_ms: float = Field(description="From reading the end of the capture to the decision.")
    method: Method = Field(description="`stride` is a stride at a unit with no model for it.")
    model: str | None
    wristband: str | None = Field(None, description="A number that was tapped, if it is no guest's.")
    card: str | None = Field(None, description="What was reported to a controller. Erasing the guest blanks it.")


class Verdict(VerdictBody, Journalled):
    """One for each entering stride that is no passage, each scan, and each tap that is no claim."""


class EventBody(Message):
    type: EventType
    detail: dict[str, Any] = Field(description="Depends on the type.")


class Event(EventBody, Journalled):
    """Something other than a decision."""

    record: GuestInfo | None = Field(
        None, description="With `guest_changed` and `conflict`: the guest as they are when it is sent."
    )


class Fault(Message):
    part: str
    cause: str = Field(description="One line, with what to do about it.")


class MatOutlook(Message):
    """What the mat alone can do for the guests whose pass holds now."""

    guests: int
    stranger_percent: float
    admitted_percent: float = Field(description="Of guests, at the first try with no claim, as training expects.")
    extrapolated: bool = Field(description="The threshold lies beyond what training or the gallery could measure.")
    lane: bool = Field(False, description="A try is two strides, and otherwise one.")
    misfit: float = Field(
        1,
        description="How many times as often the guests pass for each other as the model says. The door allows for it.",
    )
    untried: int = Field(0, description="Guests who have not yet been tried against the others.")


class Lookalike(Message):
    """A guest whose threshold is at least ten times as strict, because another guest's feet are like theirs."""

    guest_key: str
    other_key: str
    modality: Literal["mat", "sole"]


class Presence(Message):
    """The last will. A unit that stops cleanly, and one that is online, give the whole status."""

    state: Literal["online", "offline"]


class Status(Presence):
    """A unit's health. It is retained."""

    unit: str
    role: Literal["door", "reception"]
    version: str
    protocol: int = Field(1, description="Rises when a release adds commands or arguments.")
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
    inside: dict[str, int] = Field({}, description="The people in each zone, as far as this unit has heard.")
    waiting: int = Field(0, description="Commands that wait their turn. It is only in the reply to `status`.")
    missing: list[str] = Field([], description="Units of the site that have been silent for over 5 s.")
    site_key: str | None = Field(description="A fingerprint, equal on all units of a site.")
    mat: MatOutlook | None
    lookalikes: list[Lookalike] = Field([], description="The first 20.")
    working: dict[str, bool]
    faults: list[Fault]
    warnings: list[str]
    source: dict[str, str | int] = Field(description="The bridge's version and counters.")
    sensors: dict[int, str] = Field(description="Bad channels, and what is wrong with each.")
    learnt_mats: list[MatLearnt] = Field([], description="For each pair of mats that has had traffic.")
    machine: Machine | None = None


class Reply(Message):
    """One for each command, with either a result or an error."""

    id: str | None = Field(description="Null if the command had none that could be read.")
    result: dict[str, Any] | None = None
    error: str | None = Field(None, description="A sentence for people, with the cause and the cure.")
    code: str | None = Field(None, description="For programs: a word for the error, which stays as it is.")


class Progress(Message):
    """How a live enrolment or an import is going, ahead of its reply."""

    id: str
    kept: int
    needed: int
    note: str
    prints: str | None = Field(None, description="If `enrol` asked: those of the kept strides, sealed, in base64.")
