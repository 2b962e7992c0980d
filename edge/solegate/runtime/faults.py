"""What is wrong with the unit now."""

import logging
from contextlib import suppress

from solegate.protocol.messages import EventType, Fault
from solegate.runtime.event_log import EventLog
from solegate.store.database import StoreFault

log = logging.getLogger("solegate")
_EVENTS: dict[str, EventType] = {"mat": "mat_fault", "scanner": "scanner_fault"}
# The broker's absence is no news to a server, `sensors` has events of its own, and the store cannot record its own.
_UNRECORDED = ("broker", "sensors", "store")


class Faults:
    def __init__(self, event_log: EventLog) -> None:
        self._event_log = event_log
        self._faults: dict[str, str] = {}  # the cause, by part

    @property
    def all(self) -> list[Fault]:
        return [Fault(part=part, cause=cause) for part, cause in self._faults.items()]

    def __contains__(self, part: str) -> bool:
        return part in self._faults

    def note(self, part: str, cause: str | None) -> None:
        """Set a part's fault, or clear it if `cause` is None. Only a fault's start and end are logged and recorded."""
        was_faulty = part in self._faults
        if cause:
            self._faults[part] = cause
        else:
            self._faults.pop(part, None)
        if was_faulty == bool(cause):
            return
        log.log(logging.WARNING if cause else logging.INFO, "%s", cause or f"The {part} works again.")
        if part not in _UNRECORDED:
            with suppress(StoreFault):
                self._event_log.event(_EVENTS.get(part, "fault") if cause else "recovered", part=part, cause=cause)

    def note_store_fault(self, fault: StoreFault) -> None:
        self.note("store", str(fault))
