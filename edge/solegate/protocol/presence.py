"""The roll call and the day's report. Their times are the site's own, with its offset."""

from pydantic import Field

from solegate.protocol.messages import Message, Time


class Named(Message):
    guest: str | None = Field(description="Null if they have been erased, or have not yet reached this unit.")
    guest_key: str | None
    customer: str | None


class GuestInside(Named):
    came: Time = Field(description="When their visit began.")
    since: Time = Field(description="When they entered the zone.")
    companions: int = Field(description="Who came into the site with them.")
    is_staff: bool
    needs_longer: bool = Field(description="Their pass keeps doors open longer, so they may need help.")


class ZoneCount(Message):
    """A zone, without the zones within it."""

    zone: str
    people: int
    give_or_take: int = Field(description="Passages that were in doubt, since closing time or the last correction.")
    unnamed: int = Field(description="At least so many of the people are not among `guests`.")
    already_left: int = Field(description="At least so many of `guests` have left unrecognised.")
    cap: int | None
    people_towards_cap: int = Field(description="With those in the zones within it.")
    corrected: Time | None
    guests: list[GuestInside] = Field(description="By name.")


class UnheardDoor(Message):
    door: str
    known_until: Time | None = Field(description="Its passages after this may be missing. Null if all of them may.")
    age_s: float | None


class RollCall(Message):
    site: str
    unit: str
    time: Time
    clock_trusted: bool
    cleared: Time = Field(description="The last closing time.")
    people: int
    give_or_take: int
    zones: list[ZoneCount]
    unheard: list[UnheardDoor] = Field(description="Empty if this unit has every door's passages up to now.")


class TicketVisits(Message):
    ticket: str | None = Field(description="Null for passes that come from no ticket.")
    visits: int = Field(description="On which it was used. One visit can use several tickets.")


class HourVisits(Message):
    begins: Time
    visits: int


class Peak(Message):
    zone: str | None = Field(description="With the zones within it. Null for the whole site.")
    people: int
    time: Time | None


class OverstayInfo(Named):
    time: Time
    zone: str
    minutes: int


class Overspent(Named):
    pass_id: str
    ticket: str | None
    visits: int
    used: int


class DoorTries(Message):
    door: str
    admitted: int
    first_try: int = Field(description="Of those admitted. It includes those by wristband.")
    by_wristband: int


class DayReport(Message):
    day: str = Field(json_schema_extra={"format": "date"})
    begins: Time
    ends: Time
    is_partly_deleted: bool = Field(description="Some of the day lies beyond the journal's limit on age.")
    unheard: list[UnheardDoor] = Field(description="Doors whose passages of that day may be incomplete.")
    visits: int
    companions: int
    others: int = Field(description="Who came into the site with no name: tailgaters, and those let in by hand.")
    second_entries: int
    by_ticket: list[TicketVisits]
    by_hour: list[HourVisits] = Field(description="23 or 25 of them on the days on which the clocks change.")
    peaks: list[Peak]
    overstays: list[OverstayInfo]
    overspent: list[Overspent] = Field(description="Cards that were last used on that day, and too often.")
    refusals: dict[str, int] = Field(description="Each `deny`, by its reason.")
    manual_openings: dict[str, int] = Field(description="By operator.")
    doors: list[DoorTries]
