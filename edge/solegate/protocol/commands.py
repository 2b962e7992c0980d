"""Every command, as it arrives on `command/NAME` or over the local socket."""

import secrets
from datetime import date
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import Field, StringConstraints

from solegate.evidence import Modality
from solegate.protocol import findings, lookups, presence, results
from solegate.protocol.arguments import (
    AboutGuest,
    AboutOneGuest,
    ByOperator,
    End,
    GuestFields,
    MayMakeGuest,
    PassId,
    PassTerms,
    Start,
    Text,
    WristbandNumber,
)
from solegate.protocol.imports import Imported, ImportFields
from solegate.protocol.messages import Message
from solegate.protocol.messages import Status as StatusMessage
from solegate.roster.rules import SiteRules
from solegate.schema import Label, Strict

R = TypeVar("R", bound=Message)

CommandId = Annotated[str, StringConstraints(min_length=1, max_length=128)]
After = Annotated[str, Field(max_length=32, description="The `next` of the page before.")]
Seq = Annotated[int, Field(ge=0, lt=2**63)]
Sealed = Annotated[str, Field(description="Biometric data, sealed with the site key, in base64.")]

COMMANDS: dict[str, "type[Command[Message]]"] = {}


class Command(Strict, Generic[R]):
    verb: ClassVar[str]  # the last level of its topic
    reads_only: ClassVar[bool] = False  # so a repeat is answered afresh, and no reply with names in it is kept
    local_only: ClassVar[bool] = False

    id: CommandId = Field(default_factory=lambda: secrets.token_hex(16), description="Unique. A repeat does nothing.")

    def __init_subclass__(cls) -> None:
        if "verb" in vars(cls):
            COMMANDS[cls.verb] = cls  # type: ignore[assignment]

    @classmethod
    def result_type(cls) -> type[R]:
        result: type[R] = cls.__bases__[0].__pydantic_generic_metadata__["args"][0]  # type: ignore[attr-defined]
        return result

    @property
    def carries_biometrics(self) -> bool:
        always = Export | Collect | Backup | Restore | GetModel | SetModel | Pressure
        return isinstance(self, always) or (isinstance(self, Enrol) and (self.captures is not None or self.prints))

    def arguments(self) -> dict[str, Any]:
        """What is sent: the id, and only what was given. To some commands a null means more than a gap."""
        return self.model_dump(mode="json", exclude_unset=True) | {"id": self.id}


class Open(Command[results.Done], ByOperator):
    """Open the door now."""

    verb = "open"
    people: int = Field(1, ge=1, le=100, description="How many may cross before it counts as tailgating.")
    longer: bool = False


class Claim(Command[results.Changed], AboutOneGuest):
    """Say who is about to walk in. It serves one crossing that begins within 5 s."""

    verb = "claim"


class Scan(Command[results.Done]):
    """Start the scanner. A verdict follows."""

    verb = "scan"


class Lockdown(Command[results.Ordered], ByOperator):
    """Keep everyone out of the whole site, or end that."""

    verb = "lockdown"
    on: bool = True


class SetRules(Command[results.RulesSet], ByOperator):
    """Replace the site's rules: its time zone, zones, doors and tickets. Passes that were sold stay as they are."""

    verb = "set_rules"
    rules: SiteRules
    replaces: str | None = Field(None, max_length=64, description="Refuse unless this is the version in force.")


class ShowRules(Command[results.RulesInForce]):
    """The site's rules."""

    verb = "rules"
    reads_only = True


class RollCall(Command[presence.RollCall]):
    """Who is inside, and how many, as far as this unit has heard."""

    verb = "roll_call"
    reads_only = True


class SetCount(Command[results.Done], ByOperator):
    """Say how many people are in a zone, without the zones within it. 0 also clears its names."""

    verb = "set_count"
    zone: Label
    people: int = Field(ge=0, le=100_000)


class PlaceGuest(Command[results.Changed], AboutOneGuest, ByOperator):
    """Say which zone a guest is in, or with `outside` that they have left."""

    verb = "place_guest"
    zone: Label


class Report(Command[presence.DayReport]):
    """The figures of one day of the whole site."""

    verb = "report"
    reads_only = True
    day: date | None = Field(None, gt=date(1971, 1, 1), lt=date(9000, 1, 1), description="By default, today.")


class SetGuest(Command[results.Saved], GuestFields, ByOperator):
    """Create or update a guest in one step. What is left out stays as it is, and a repeat changes nothing."""

    verb = "set_guest"


class ImportGuests(Command[Imported], ImportFields):
    """Create or update the guests of a ticketing system's CSV. It reports on `progress`, and replies at the end."""

    verb = "import_guests"


class Enrol(Command[results.Enrolled], MayMakeGuest, ByOperator):
    """Enrol a guest or add to their enrolment, and attest their consent to recognition.

    With no `captures`, a reception takes them live: it reports on `progress`, and replies at the end.
    """

    verb = "enrol"
    wristband: WristbandNumber | None = Field(None, description="Finds the guest who wears it.")
    captures: Sealed | None = None
    live: Modality = "mat"
    timeout_s: float = Field(120, gt=0, le=3600)
    prints: bool = Field(False, description="Have `progress` show the strides that were kept.")
    learning: bool | None = Field(
        None, description="Doors may add visits' strides to the template. By default, a new consent covers that."
    )
    training: bool = Field(False, description="The guest also agrees to training.")
    existing: Literal["add", "replace"] | None = Field(
        None, description="By default, captures are added to a guest's own if the model finds them alike."
    )


class CancelEnrolment(Command[results.Done]):
    """End a live enrolment, keeping nothing."""

    verb = "cancel_enrolment"


class Erase(Command[results.Erased], AboutOneGuest, ByOperator):
    """Erase a guest from the whole site. Each unit confirms with an `erased` event."""

    verb = "erase"


class SetPass(Command[results.PassesChanged], AboutOneGuest, PassTerms, ByOperator):
    """Replace all of a guest's passes with this one. What is left out is not limited."""

    verb = "pass"


class EditPass(Command[results.PassesChanged], AboutOneGuest, PassTerms, ByOperator):
    """Change only what is given of a guest's pass, or give them their first. A null lifts a limit.

    Times in the future that reach past the pass's end, or are for other doors, are a pass of their own beside it.
    So is a `ticket`.
    """

    verb = "edit_pass"
    pass_id: PassId | None = Field(None, description="Which pass, if the guest has several.")
    action: Literal["edit", "add", "end"] = Field("edit", description="`add` gives one more, and `end` ends one now.")


class AssignWristband(Command[results.Saved], MayMakeGuest, ByOperator):
    """Give a guest a wristband. A new name or customer id makes a new guest."""

    verb = "assign_wristband"
    wristband: WristbandNumber
    replace: bool = Field(False, description="It is the guest whom the name finds, and no namesake.")


class BlockWristband(Command[results.GuestOrdered], AboutOneGuest, ByOperator):
    """Block a guest's wristband at every door, until it is assigned again."""

    verb = "block_wristband"


class Suspend(Command[results.GuestOrdered], AboutOneGuest, ByOperator):
    """Keep a guest out whatever their passes, or end that. Their passes run on meanwhile."""

    verb = "suspend"
    on: bool = True


class SetConsent(Command[results.GuestOrdered], AboutOneGuest, ByOperator):
    """Record that consent was given or withdrawn. Withdrawal deletes what it covered, and keeps the wristband."""

    verb = "consent"
    recognition: bool | None = None
    learning: bool | None = None
    training: bool | None = None


class Guests(Command[results.GuestPage], AboutGuest):
    """List the guests, a page at a time, or only those with one name, key, customer id or wristband."""

    verb = "guests"
    reads_only = True
    after: After = ""


class Search(Command[lookups.Found]):
    """Find guests by the beginnings of the words in their name, customer id or wristband, or those in conflict."""

    verb = "search"
    reads_only = True
    text: Text | None = Field(None, description="Case, accents and punctuation do not matter.")
    in_conflict: bool = False
    most: int = Field(10, ge=1, le=100)


class Check(Command[lookups.Standing], AboutOneGuest):
    """Whether each door would let a guest in now, and why not."""

    verb = "check"
    reads_only = True


class ReadHistory(Command[lookups.History], AboutGuest):
    """The last verdicts and events of this unit's journal: all, or those of one guest or of one kind."""

    verb = "history"
    reads_only = True
    topic: Literal["all", "verdicts", "staff", "updates"] = Field("all", description="`staff` is what has an operator.")
    by: Text | None = Field(None, description="Only what this operator did.")
    until: End | None = None
    before_seq: Seq = 2**63 - 1
    most: int = Field(50, ge=1, le=100)


class ReadWristband(Command[lookups.Tapped]):
    """Wait for a tap on a reception's reader."""

    verb = "read_wristband"
    reads_only = True
    timeout_s: float = Field(20, gt=0, le=120)


class Pressure(Command[lookups.MatPressure]):
    """The pressure on the mats now. Ask again within 5 s to follow it."""

    verb = "pressure"
    reads_only = True


class Export(Command[results.Export], AboutOneGuest):
    """Everything that this unit holds on one guest."""

    verb = "export"
    reads_only = True


class Collect(Command[results.SealedPage]):
    """The strides that this unit holds of guests who agreed to training."""

    verb = "collect"
    reads_only = True
    after: After = ""


class Backup(Command[results.SealedPage]):
    """The whole roster, with its tombstones."""

    verb = "backup"
    reads_only = True
    after: After = ""


class Restore(Command[results.Done], ByOperator):
    """Merge a page of a backup into the roster. Whatever is newer here stays, and so does every erasure."""

    verb = "restore"
    dossiers: Sealed
    first: bool = Field(description="The first page gives the journal a new id.")


class ReadJournal(Command[results.JournalPage], AboutGuest):
    """Up to 1,000 verdicts and events, in the reply: all, or those of one guest or of some time."""

    verb = "journal"
    reads_only = True
    from_seq: Seq = 1
    since: Start | None = None
    until: End | None = None


class Resend(Command[results.Resending]):
    """Publish the journal again from a `seq`."""

    verb = "resend"
    from_seq: Seq


class Status(Command[StatusMessage]):
    """The unit's status now."""

    verb = "status"
    reads_only = True
    thorough: bool = Field(False, description="First read the whole store, to find damage.")


class Examine(Command[findings.Examination]):
    """Check the disk, the model, the secrets and the kernel, from inside the unit's sandbox. No device is touched."""

    verb = "examine"
    reads_only = True


class ReadLogs(Command[findings.LogLines]):
    """The unit's last log lines, over several runs, with why each of those failed."""

    verb = "logs"
    reads_only = True
    most: int = Field(200, ge=1, le=5000)


class Update(Command[results.Done]):
    """Download a signed bundle for the updater. `update` events follow."""

    verb = "update"
    url: str = Field(pattern="^https://", max_length=2000)


class ShowModel(Command[results.ModelState]):
    """Which model the unit runs, and how the last delivery of one went."""

    verb = "model"
    reads_only = True


class GetModel(Command[results.SealedPage]):
    """The model that the unit runs, a piece at a time."""

    verb = "get_model"
    reads_only = True
    after: After = Field("", pattern="^[0-9]*$")
    earlier: bool = Field(False, description="The one that it keeps to go back to instead.")


class SetModel(Command[results.Done]):
    """One piece of a model. After the last, the unit checks it, switches and passes it on. A `model` event follows."""

    verb = "set_model"
    piece: Sealed


class SetSiteKey(Command[results.Done]):
    """Change to the site key that `solegate site revoke` has made. The unit passes it on to the others."""

    verb = "set_site_key"
    notice: str = Field(max_length=1 << 20, description="Sealed to each unit, and signed by the site's authority.")


class ReportUpdate(Command[results.Done]):
    """The updater's progress, for the server and the lights."""

    verb = "report_update"
    local_only = True
    step: Text
    release: str | None = None
    detail: str | None = None
