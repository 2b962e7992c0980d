"""A record of how recent updates ended. The updater still works if this file is lost or cannot be written."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from solegate.files import write_atomically

LENGTH = 100
TRIES = 2  # so a power cut costs nothing, and a stick left in the unit cannot cause a loop


class Entry(BaseModel):
    time: datetime
    outcome: str  # installed, refused, rolled_back, or withdrawn by a technician
    version: str
    detail: str


_ENTRIES = TypeAdapter(list[Entry])


class History:
    def __init__(self, path: Path) -> None:
        self._path = path

    def entries(self) -> list[Entry]:
        try:
            return _ENTRIES.validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return []

    def add(self, outcome: str, version: str, detail: str) -> None:
        # Anyone can cause a refusal, so only the last is kept, and they never crowd the rest out.
        entries = [entry for entry in self.entries() if not entry.outcome == outcome == "refused"]
        entries.append(Entry(time=datetime.now(UTC), outcome=outcome, version=version, detail=detail))
        with suppress(OSError):
            write_atomically(self._path, _ENTRIES.dump_json(entries[-LENGTH:], indent=1))

    def has_given_up_on(self, version: str) -> bool:
        outcomes = [entry.outcome for entry in self.entries() if entry.version == version]
        return "withdrawn" in outcomes or outcomes.count("rolled_back") >= TRIES
