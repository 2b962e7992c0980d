"""A guest's facts, with their types."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict

from solegate.evidence import MODALITIES, Modality
from solegate.roster.passes import Pass, has_unreadable_pass, read_passes, shut_to_release_one, write_passes
from solegate.roster.record import Record
from solegate.roster.tags import is_among
from solegate.roster.versions import standing

TRAINED = "trained:"  # with a model's version, the name of a fact: that model learnt from this guest

Purpose = Literal["recognition", "learning", "training"]
PURPOSES: tuple[Purpose, ...] = ("recognition", "learning", "training")


class Wristband(NamedTuple):
    id: str
    blocked: bool = False


class Consent(NamedTuple):
    given: bool
    time: str
    operator: str


class Enrolment(NamedTuple):
    """What a record says of a guest's strides or scans. The captures themselves lie beside it, in a dossier."""

    id: str
    captures: int
    time: float


class Changes(TypedDict, total=False):
    """New values for some of a guest's facts."""

    name: str
    customer: str | None
    passes: tuple[Pass, ...]
    suspended: bool
    groups: list[str]
    wristband: Wristband | None
    lost_wristbands: list[str]  # blocked, and since replaced
    recognition: Consent
    learning: Consent  # that doors add the strides of their visits to their template
    training: Consent
    mat: Enrolment | None
    sole: Enrolment | None


@dataclass(frozen=True, slots=True)
class Guest:
    record: Record

    @property
    def key(self) -> str:
        return self.record.key

    @property
    def name(self) -> str:
        """A label, which two guests may share."""
        return str(self.record["name"])

    @property
    def customer(self) -> str | None:
        """The ticketing system's id."""
        customer: str | None = self.record["customer"]
        return customer

    @property
    def passes(self) -> tuple[Pass, ...]:
        return read_passes(self.record["pass"])

    @property
    def has_unreadable_pass(self) -> bool:
        return has_unreadable_pass(self.record["pass"])

    @property
    def has_disputed_passes(self) -> bool:
        return len(standing(self.record.facts, "pass")) > 1

    @property
    def is_suspended(self) -> bool:
        return bool(self.record["suspended"])

    @property
    def groups(self) -> list[str]:
        return list(self.record["groups"] or ())

    @property
    def last_pass_ends_s(self) -> float | None:
        """When the last pass ends, or None if one never does or there is none. In a conflict, the latest end counts."""
        values = standing(self.record.facts, "pass")
        ends_s = [value and value["until_s"] for value in (values if len(values) > 1 else [self.record["pass"]])]
        return None if None in ends_s else float(max(ends_s))

    @property
    def created_s(self) -> float | None:
        """When the guest was added, or None if release 0.1 did that."""
        created_s: float | None = self.record["created"]
        return created_s

    @property
    def wristband(self) -> Wristband | None:
        return Wristband(band["id"], band["blocked"]) if (band := self.record["wristband"]) else None

    @property
    def blocked_wristbands(self) -> list[str]:
        """The numbers of those that were blocked and since replaced, and of the present one if it is blocked."""
        worn = self.wristband
        return [*(self.record["lost_wristbands"] or ()), *([worn.id] if worn and worn.blocked else [])]

    @property
    def enrolments(self) -> dict[Modality, Enrolment]:
        held = ((modality, self.record[modality]) for modality in MODALITIES)
        return {modality: Enrolment(each["id"], each["captures"], each["time"]) for modality, each in held if each}

    @property
    def trained_models(self) -> list[str]:
        return [name.removeprefix(TRAINED) for name in self.record.facts if name.startswith(TRAINED)]

    @property
    def learning_basis(self) -> str | None:
        """Names the enrolment and the consent under which doors may learn their strides, if they may.

        What was learnt on another basis must go, even at a unit that missed a withdrawal and hears only of the
        consent that followed it.
        """
        enrolment, consent = self.record["mat"], self.consent("learning")
        return f"{enrolment['id']} {consent.time}" if enrolment and consent and consent.given else None

    def has_blocked(self, wristband: str | None) -> bool:
        return is_among(wristband, self.blocked_wristbands)

    def label(self, fact: str) -> str | None:
        """Their customer id, or the number of their wristband."""
        return self.customer if fact == "customer" else band.id if (band := self.wristband) else None

    def consent(self, purpose: Purpose) -> Consent | None:
        return Consent(said["given"], said["time"], said["operator"]) if (said := self.record[purpose]) else None

    def consents_to(self, purpose: Purpose) -> bool:
        return bool((consent := self.record[purpose]) and consent["given"])


def to_facts(changes: Changes, guest: Guest | None = None) -> dict[str, Any]:
    """The changes as a record holds them. Release 0.1 learns of a suspension only from the passes."""
    facts: dict[str, Any] = {
        name: value._asdict() if isinstance(value, Wristband | Consent | Enrolment) else value
        for name, value in changes.items()
    }
    if "passes" in facts:
        facts["pass"] = write_passes(facts.pop("passes"))
    elif guest and changes.get("suspended", guest.is_suspended) != guest.is_suspended:
        facts["pass"] = guest.record["pass"] if guest.has_unreadable_pass else write_passes(guest.passes)
    if "pass" in facts and changes.get("suspended", guest is not None and guest.is_suspended):
        facts["pass"] = shut_to_release_one(facts["pass"])
    return facts
