"""What the commands answer that a desk asks again and again. None of it is kept."""

from typing import Any

from pydantic import Field

from solegate.protocol.messages import GuestInfo, Message


class Found(Message):
    guests: list[GuestInfo] = Field(description="The best first.")
    more: bool = Field(description="Others fit too.")


class Standing(Message):
    """What the rules make of a guest now, by all that this unit has heard. Reasons are those of a verdict."""

    guest: GuestInfo
    doors: dict[str, str | None] = Field(description="Why each way in would refuse them. Null if it would not.")
    outer_doors: list[str] = Field(description="Those of the doors by which a visit begins.")
    passes: dict[str, str | None] = Field(description="Why each pass, by its id, does not hold. Null if it does.")
    zone: str | None = Field(description="Where they are, if they are inside.")


class History(Message):
    messages: list[dict[str, Any]] = Field(description="Verdicts and events, the newest first.")


class Tapped(Message):
    wristband: str | None = Field(description="Null if the time ran out.")


class MatPressure(Message):
    sealed: str = Field(description="For each pair of mats, the force on each disc. A step fades within a second.")
