"""What a site's log holds: who passed which door, and the rest of what the day's report counts.

Every unit holds the whole log. Each entry says all that it means, so it is read the same after the rules have changed.
"""

from typing import Any, Literal, NamedTuple


class Passage(NamedTuple):
    """People went from one zone to another. At a door that joins no zones, both are None."""

    leaves: str | None
    enters: str | None
    people: int = 1
    are_companions: bool = False  # of the entry's guest, who is not among them
    is_leaving: bool = False
    unsure: int = 0  # by how many people it may be wrong
    # Only of a guest who was let in:
    admitted: Literal["first_try", "later_try", "wristband"] | None = None
    begins_visit: bool = False
    takes_pass: bool = False  # their pass had not yet been used on this visit
    ticket: str | None = None
    is_second_entry: bool = False
    resumes: bool = False  # they had only stepped back, so their visit goes on


class Denial(NamedTuple):
    reason: str


class ManualOpening(NamedTuple):
    operator: str


class Overstay(NamedTuple):
    zone: str
    minutes: int  # that no earlier overstay has reported
    left_s: float | None = None  # which is before the entry's own time if the door heard of the visit late

    @property
    def detail(self) -> dict[str, Any]:
        """What the event and the report say of it."""
        return {"zone": self.zone, "minutes": self.minutes}


class Correction(NamedTuple):
    """Staff say how many people are in a zone, or with no number that the entry's guest is there."""

    zone: str
    people: int | None = None
    counted_in: str | None = None  # the zone whose count that guest was in, for when they have been erased


class Hold(NamedTuple):
    """The entry's door is released for its guest, whose passage would spend a visit. With 0, it no longer is."""

    longest_s: float


Occurrence = Passage | Denial | ManualOpening | Overstay | Correction | Hold


class Note(NamedTuple):
    """Something for the log. Erasure takes away its guest and their pass, so `what` tells nothing of who they are."""

    what: Occurrence
    guest: str | None = None
    pass_id: str | None = None


class Entry(NamedTuple):
    """A note in the log. Every unit puts entries in the order of their first three fields."""

    time_s: float
    stream: str  # one run of one unit
    seq: int
    what: Occurrence | None  # None if it is of a later release
    guest: str | None = None
    pass_id: str | None = None

    @property
    def place(self) -> tuple[float, str, int]:
        return self.time_s, self.stream, self.seq

    @property
    def unit(self) -> str:
        return unit_of(self.stream)


def stream_of(unit: str, run: str) -> str:
    return f"{unit}/{run}"


def unit_of(stream: str) -> str:
    return stream.partition("/")[0]
