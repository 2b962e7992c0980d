"""What commands answer. The result of a command that changes something is kept, so it holds keys and no names."""

from typing import Any

from pydantic import Field

from solegate.evidence import Modality
from solegate.protocol.delivery import Delivery
from solegate.protocol.messages import GuestInfo, Message, PassInfo
from solegate.roster.rules import SiteRules


class Done(Message):
    pass


class Confirmed(Message):
    """How far an order for the whole site has got. It stands, and reaches the other units when they are back."""

    confirmed: list[str] = Field([], description="The units that have stored it, this one among them.")
    unconfirmed: list[str] = Field([], description="Every other unit that this one knows of.")


class Ordered(Confirmed):
    only_here: bool = Field(description="The unit is out of touch with the site, and will pass the order on later.")


class RulesSet(Confirmed):
    version: str
    doors_without_zones: list[str] = Field(description="Doors of a site with zones that the rules leave out.")


class RulesInForce(Message):
    rules: SiteRules | None
    version: str | None = Field(description="Give it as `replaces`, so that an edit undoes nobody else's.")
    ways_out: list[str] = Field(description="The doors that open for everyone.")
    doors_without_zones: list[str]
    is_in_conflict: bool = Field(description="They were set at units that were apart, and these are the stricter.")


class Changed(Message):
    guest_key: str


class PassesChanged(Changed):
    before: list[PassInfo] = Field([])
    after: list[PassInfo] = Field([])


class Saved(PassesChanged):
    created: bool = Field(False, description="The guest is new. Otherwise the command found one.")
    taken_from: list[str] = Field([], description="Keys of guests who had the wristband that was given.")
    wristband_blocked: bool = Field(False, description="The one that was given has been blocked, and opens nothing.")


class Skipped(Message):
    modality: Modality
    index: int = Field(description="Its place among the captures of that modality that were sent.")
    reason: str


class Enrolled(Saved):
    captures: dict[Modality, int] = Field(description="How many the guest has now.")
    skipped: list[Skipped]
    similar: list[str] = Field(description="Keys of other guests as whom this person would get in.")


class GuestOrdered(Changed, Confirmed):
    pass


class Erased(GuestOrdered):
    models: list[str] = Field(description="Versions of models that were trained on the guest. Train those again.")


class Page(Message):
    next: str | None = Field(description="The `after` that gets the next page, or null on the last.")


class GuestPage(Page):
    guests: list[GuestInfo]


class SealedPage(Page):
    sealed: str


class JournalPage(Message):
    messages: list[dict[str, Any]] = Field(description="Verdicts and events in order. Empty past the end.")


class Resending(Message):
    from_seq: int = Field(description="Later than was asked for, if older rows have been purged.")
    last_seq: int


class ModelState(Message):
    version: str | None = Field(description="Of the model that runs.")
    parts: list[Modality]
    simulated: bool
    real_sensors: bool
    delivery: Delivery | None = Field(description="The one that the unit obeys. Null if it runs its installed model.")
    earlier: Delivery | None = Field(description="The one that it keeps to go back to.")
    serial: int = Field(description="The highest of any delivery that it has taken.")
    preparing: Delivery | None
    refused: Delivery | None
    refusal: str | None = Field(description="Why it refused that one.")


class Export(Message):
    guest: GuestInfo
    models: list[str]
    messages: list[dict[str, Any]] = Field(description="This unit's verdicts and events that name the guest.")
    passages: list[dict[str, Any]] = Field([], description="The entries of the site's log that name the guest.")
    sealed: str = Field(description="The enrolled strides, the enrolled scans, and the strides observed here.")
    learnt: int = Field(0, description="The last so many of the observed strides are those in the guest's template.")
