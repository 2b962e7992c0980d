"""Every command, as it arrives on `command/NAME` or over the local socket."""

import secrets
import unicodedata
from typing import Annotated, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, StringConstraints, model_validator

from solegate.evidence import Modality
from solegate.protocol import results
from solegate.protocol.messages import Message
from solegate.protocol.messages import Status as StatusMessage
from solegate.schema import Label, Strict

R = TypeVar("R", bound=Message)


def _printable(text: str) -> str:
    """Two keyboards can spell one accent differently, and that must not make two guests."""
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
        raise ValueError("must be printable text on one line")
    return unicodedata.normalize("NFC", text)


def _as_read(number: object) -> object:
    return number.upper().translate(dict.fromkeys(b" :-")) if isinstance(number, str) else number


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
GuestName = Annotated[Text, Field(description="A guest's name, or their key.")]
WristbandNumber = Annotated[str, StringConstraints(pattern="^[0-9A-Z]{4,32}$"), BeforeValidator(_as_read)]
CommandId = Annotated[str, StringConstraints(min_length=1, max_length=128)]
After = Annotated[str, Field(max_length=32, description="The `next` of the page before.")]
Seq = Annotated[int, Field(ge=0, lt=2**63)]
Sealed = Annotated[str, Field(description="Biometric data, sealed with the site key, in base64.")]

COMMANDS: dict[str, "type[Command[Message]]"] = {}


class Command(Strict, Generic[R]):
    name: ClassVar[str]
    reads_only: ClassVar[bool] = False  # so a repeat is answered afresh, and no reply with names in it is kept
    local_only: ClassVar[bool] = False

    id: CommandId = Field(default_factory=lambda: secrets.token_hex(16), description="Unique. A repeat does nothing.")

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            COMMANDS[cls.name] = cls  # type: ignore[assignment]

    @classmethod
    def result_type(cls) -> type[R]:
        result: type[R] = cls.__bases__[0].__pydantic_generic_metadata__["args"][0]  # type: ignore[attr-defined]
        return result


class Open(Command[results.Done]):
    """Open the door now."""

    name = "open"
    people: int = Field(1, ge=1, le=100, description="How many may cross before it counts as tailgating.")
    longer: bool = False


class Claim(Command[results.Changed]):
    """Say who is about to walk in. It lasts 5 s, and serves one person."""

    name = "claim"
    guest: GuestName


class Scan(Command[results.Done]):
    """Start the scanner. A verdict follows."""

    name = "scan"


class Lockdown(Command[results.Ordered]):
    """Keep everyone out of the whole site, or end that."""

    name = "lockdown"
    on: bool = True


class Enrol(Command[results.Enrolled]):
    """Enrol a guest or add to their enrolment, and attest their consent to recognition.

    With no `captures`, a reception takes them live: it reports on `progress`, and replies at the end.
    """

    name = "enrol"
    guest: GuestName
    operator: Text = "server"
    captures: Sealed | None = None
    live: Modality = "mat"
    timeout_s: float = Field(120, gt=0, le=3600)
    training: bool = Field(False, description="The guest also agrees to training.")
    existing: Literal["add", "replace"] | None = Field(
        None, description="By default, captures are added to a guest's own if the model finds them alike."
    )


class CancelEnrolment(Command[results.Done]):
    """End a live enrolment, keeping nothing."""

    name = "cancel_enrolment"


class Erase(Command[results.Erased]):
    """Erase a guest from the whole site. Each unit confirms with an `erased` event."""

    name = "erase"
    guest: GuestName


class SetPass(Command[results.Changed]):
    """Replace a guest's pass. What is left out is not limited."""

    name = "pass"
    guest: GuestName
    valid_from: AwareDatetime | None = None
    valid_until: AwareDatetime | None = None
    doors: list[Label] | None = Field(None, max_length=1000)
    companions: int = Field(0, ge=0, le=100)
    longer: bool = Field(False, description="The door stays open longer for this guest.")

    @model_validator(mode="after")
    def _ends_after_it_begins(self) -> Self:
        if any(time and not 1971 <= time.year < 9000 for time in (self.valid_from, self.valid_until)):
            raise ValueError("A pass must lie between the years 1971 and 9000")
        if self.valid_from and self.valid_until and self.valid_until <= self.valid_from:
            raise ValueError("The pass would end before it begins")
        return self


class AssignWristband(Command[results.Assigned]):
    """Give a guest a wristband, in place of any that they had. A new name makes a new guest."""

    name = "assign_wristband"
    guest: GuestName
    wristband: WristbandNumber


class BlockWristband(Command[results.Changed]):
    """Block a guest's wristband at every door, until it is assigned again."""

    name = "block_wristband"
    guest: GuestName


class SetConsent(Command[results.Changed]):
    """Record that consent was given or withdrawn. Withdrawal deletes what it covered, and keeps the wristband."""

    name = "consent"
    guest: GuestName
    operator: Text = "server"
    recognition: bool | None = None
    training: bool | None = None


class Guests(Command[results.GuestPage]):
    """List the guests, a page at a time, or only those with one name or key."""

    name = "guests"
    reads_only = True
    guest: GuestName | None = None
    after: After = ""


class Export(Command[results.Export]):
    """Everything that this unit holds on one guest."""

    name = "export"
    reads_only = True
    guest: GuestName


class Collect(Command[results.SealedPage]):
    """The strides that this unit holds of guests who agreed to training."""

    name = "collect"
    reads_only = True
    after: After = ""


class Backup(Command[results.SealedPage]):
    """The whole roster, with its tombstones."""

    name = "backup"
    reads_only = True
    after: After = ""


class Restore(Command[results.Done]):
    """Merge a page of a backup into the roster. Whatever is newer here stays, and so does every erasure."""

    name = "restore"
    dossiers: Sealed
    first: bool = Field(description="The first page gives the journal a new id.")


class ReadJournal(Command[results.JournalPage]):
    """Up to 1,000 verdicts and events, in the reply."""

    name = "journal"
    reads_only = True
    from_seq: Seq = 1


class Resend(Command[results.Resending]):
    """Publish the journal again from a `seq`."""

    name = "resend"
    from_seq: Seq


class Status(Command[StatusMessage]):
    """The unit's status now."""

    name = "status"
    reads_only = True
    thorough: bool = Field(False, description="First read the whole store, to find damage.")


class Update(Command[results.Done]):
    """Download a signed bundle for the updater. `update` events follow."""

    name = "update"
    url: str = Field(pattern="^https://", max_length=2000)


class ReportUpdate(Command[results.Done]):
    """The updater's progress, for the server and the lights."""

    name = "report_update"
    local_only = True
    step: Text
    release: str | None = None
    detail: str | None = None
