"""What a unit tells a technician: the lines of the doctor's report, and of its log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.protocol.messages import Message


@dataclass(frozen=True)
class Finding:
    grade: Literal["ok", "note", "FAULT"]
    part: str
    text: str  # unless all is well, the cause and the cure


Findings = Iterator[Finding]


class Examination(Message):
    findings: list[Finding] = Field(description="What the status does not say.")
    geometry: Geometry = Field(description="Of one pair of mats, by which a channel is found.")
    pairs: int


class LogLines(Message):
    lines: list[str] = Field(description="The oldest first. They name no guest.")


def guarded(part: str, check: Findings) -> Findings:
    """Yield a check's findings, and turn its error into a fault, so that the other parts are still checked."""
    try:
        yield from check
    except SolegateError as error:
        yield Finding("FAULT", part, str(error))
    except OSError as error:
        yield Finding("FAULT", part, f"{error.filename}: {error.strerror}. Check the disk, and run this with sudo.")
