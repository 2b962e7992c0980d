"""What an import of guests is given, and what it answers. The answer is kept, so it holds lines and keys only."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from solegate.protocol.arguments import ByOperator
from solegate.protocol.messages import Message
from solegate.schema import ANY_CASE, Label
from solegate.times import DateOrder

MOST_BYTES = 4 * 2**20  # JSON can treble the size of text, and a message holds 16 MB
MOST_LINES = 50_000
MOST_LISTED = 100  # of bad rows, of ignored columns, and of each note's lines
LONGEST_HEADING = 80

Column = Literal[
    "customer",
    "name",
    "first_name",
    "last_name",
    "wristband",
    "from",
    "until",
    "doors",
    "companions",
    "status",
    "ticket",
]
Heading = Annotated[str, StringConstraints(max_length=LONGEST_HEADING)]
NoteCode = Literal[
    "wristband_taken", "wristband_kept", "pass_withdrawn", "pass_kept", "no_pass", "no_start", "every_door"
]


class ImportFields(ByOperator):
    timeout_s: ClassVar[float] = 600  # how much longer than usual a client waits for the reply

    csv: str = Field(description=f"The file's text: up to {MOST_BYTES >> 20} MB and {MOST_LINES:,} lines.")
    dry_run: bool = Field(False, description="Report the same, and change nothing.")
    time_zone: str | None = Field(None, max_length=64, description="Of times that name none, such as Europe/Berlin.")
    date_order: Annotated[DateOrder, ANY_CASE] | None = Field(None, description="How to read 01/02/2027.")
    columns: dict[Heading, Annotated[Literal[Column, "ignore"], ANY_CASE]] = Field(
        {}, max_length=MOST_LISTED, description="What the column under a heading holds, where that is not recognised."
    )
    doors: list[Label] | None = Field(None, min_length=1, max_length=1000, description="For rows that name none.")
    add: bool = Field(False, description="Keep the passes that earlier imports gave.")
    replace_wristbands: bool = Field(False, description="Give the file's wristband to a guest who has another.")


class BadRow(Message):
    line: int = Field(description="Where the row begins in the file, from 1.")
    column: str | None = Field(description="The heading of the cell at fault.")
    code: str
    error: str


class Note(Message):
    """Something about good rows that a person should know."""

    code: NoteCode
    text: str
    count: int
    lines: list[int] = Field(description=f"The first {MOST_LISTED}.")
    guest_keys: list[str] = Field(description="For each line, the guest who lost or kept something, if one did.")


class Imported(Message):
    dry_run: bool
    columns: dict[Column, str] = Field(description="The heading that each was read from.")
    ignored_columns: list[str]
    rows: int
    ended: int = Field(description="Rows that are cancelled, or whose pass ended over 12 hours ago.")
    bad: int = Field(description="Rows that were left out. The others were imported.")
    created: int = Field(description="Guests, as are `updated` and `unchanged`.")
    updated: int
    unchanged: int
    bad_rows: list[BadRow] = Field(description=f"The first {MOST_LISTED}.")
    notes: list[Note]
