"""The journal on its way to the broker."""

import json
from collections.abc import Callable

from solegate.link.outbox import Outbox, Outgoing
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.store.database import StoreFault
from solegate.store.journal import Journal


class Delivery:
    def __init__(self, journal: Journal, event_log: EventLog, faults: Faults, topic: Callable[[str], str]) -> None:
        self._journal, self._event_log, self._faults, self._topic = journal, event_log, faults, topic
        self._marked = journal.delivered
        self.outbox = Outbox(self._outgoing, self._marked)
        event_log.grown.subscribe(self.outbox.send)

    @property
    def waiting(self) -> int:
        return self._event_log.last_seq - self.outbox.delivered

    def save_mark(self) -> None:
        """Store how far the broker has the journal. It is done seldom, so after a crash a little is sent twice."""
        if self.outbox.delivered != self._marked:
            self._journal.mark_delivered(self.outbox.delivered)
            self._marked = self.outbox.delivered

    def _outgoing(self, from_seq: int, most: int) -> list[Outgoing]:
        most = min(most, self._event_log.last_seq + 1 - from_seq)
        try:
            messages = self._event_log.read(from_seq, most) if most > 0 else []
        except StoreFault as fault:  # it is asked for in the midst of connecting and committing, which must go on
            self._faults.note_store_fault(fault)
            return []
        return [Outgoing(message["seq"], self._topic(kind), json.dumps(message).encode()) for kind, message in messages]
