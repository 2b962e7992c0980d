"""One line of the doctor's report."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from solegate.errors import SolegateError


@dataclass(frozen=True)
class Finding:
    grade: Literal["ok", "note", "FAULT"]
    part: str
    text: str  # unless all is well, the cause and the cure


Findings = Iterator[Finding]


def guarded(part: str, check: Findings) -> Findings:
    """Yield a check's findings, and turn its error into a fault, so that the other parts are still checked."""
    try:
        yield from check
    except SolegateError as error:
        yield Finding("FAULT", part, str(error))
    except OSError as error:
        yield Finding("FAULT", part, f"{error.filename}: {error.strerror}. Check the disk, and run this with sudo.")
