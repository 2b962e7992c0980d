"""Arguments that several commands share."""

import re
import unicodedata
from functools import partial
from typing import Annotated, Self

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, StringConstraints, model_validator

from solegate.roster.rules import Labels, Limits, TicketName
from solegate.schema import Label, Strict
from solegate.times import BadTime, read_time

MOST_PASSES = 20
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|1\d{12}")  # in seconds, or in milliseconds
_DATE_AND_HOUR = re.compile(r"20[2-9]\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])")  # and a Unix time too


def _printable(text: str) -> str:
    """Refuse control characters, and spell each accent one way: two keyboards must not make two guests."""
    if not text.isprintable() and any(
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text
    ):
        raise ValueError("must be printable text on one line")
    return unicodedata.normalize("NFC", text)


def _as_read(number: object) -> object:
    return number.upper().translate(dict.fromkeys(b" :-")) if isinstance(number, str) else number


def _as_text(customer: object) -> object:
    return str(customer) if type(customer) is int else customer


def _as_time(given: object, is_end: bool) -> object:
    """Read text or a number as a time. It needs an offset: a command must mean the same at every unit, at any time."""
    if not isinstance(given, str | int | float):
        return given
    if _UNIX_TIME.fullmatch(text := str(given)) and not _DATE_AND_HOUR.fullmatch(text):
        return given
    try:
        if (time := read_time(text, is_end)).tzinfo:
            return time
    except BadTime:
        pass
    raise ValueError("must be a date or a time with its timezone's offset, such as 2027-03-01T14:30:00+01:00")


Start = Annotated[AwareDatetime, BeforeValidator(partial(_as_time, is_end=False))]
End = Annotated[AwareDatetime, BeforeValidator(partial(_as_time, is_end=True))]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
Customer = Annotated[Text, BeforeValidator(_as_text)]
WristbandNumber = Annotated[str, StringConstraints(pattern="^[0-9A-Z]{4,32}$"), BeforeValidator(_as_read)]
PassId = Label


class ByOperator(Strict):
    operator: Text = Field("server", description="Who is named in the event, and in a consent.")


class NamesGuest(Strict):
    guest: Text | None = Field(None, description="A guest's name, or their key.")
    customer: Customer | None = Field(None, description="The guest's id in the ticketing system.")


class AboutGuest(NamesGuest):
    wristband: WristbandNumber | None = Field(None, description="Finds the guest who wears it.")


class AboutOneGuest(AboutGuest):
    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.guest or self.customer or self.wristband):
            raise ValueError("Say which guest, with guest, customer or wristband")
        return self


class PassTerms(Limits):
    ticket: TicketName | None = Field(None, description="Begin with this ticket's terms. The others change them.")
    valid_from: Start | None = None
    valid_until: End | None = None
    doors: list[Label] | None = Field(None, max_length=1000)
    companions: int = Field(0, ge=0, le=100)
    longer: bool = Field(False, description="The door stays open longer for this guest.")

    @model_validator(mode="after")
    def _is_in_our_era(self) -> Self:
        if any(time and not 1971 <= time.year < 9000 for time in (self.valid_from, self.valid_until)):
            raise ValueError("A pass must lie between the years 1971 and 9000")
        return self


class NamedPass(PassTerms):
    id: PassId | None = Field(
        None, description="By default, its place in the list. A pass that counts, or a ticket, needs one."
    )


class MayMakeGuest(NamesGuest):
    new: bool = Field(False, description="Make a new guest although one has that name.")
    add_pass: PassTerms | None = Field(None, description="A pass to give, beside any that the guest has.")


class GuestFields(NamesGuest):
    """A key finds the guest, or else a customer id, or else a name. Beside a key, `customer` is a new value."""

    name: Text | None = Field(None, description="The name from now on.")
    new: bool = Field(False, description="Make a new guest although one has that name.")
    wristband: WristbandNumber | None = Field(None, description="Null takes it away. A blocked one stays blocked.")
    passes: list[NamedPass] | None = Field(
        None, max_length=MOST_PASSES, description="All their passes. What one leaves out is not limited."
    )
    add_pass: NamedPass | None = Field(None, description="One more pass, beside those that the guest has.")
    groups: Labels | None = Field(None, max_length=50, description="All their groups.")
