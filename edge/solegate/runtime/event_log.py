"""Verdicts and events: into the journal first, and from there to the broker."""

import json
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from solegate.link.outbox import Outbox, Outgoing
from solegate.protocol.messages import EventBody, EventType, VerdictBody, iso_time
from solegate.roster.roster import Roster
from solegate.runtime.clock import Clock
from solegate.store.database import StoreFault
from solegate.store.journal import Entry
from solegate.store.store import Store

LATE_S = 2


class EventLog:
    def __init__(self, store: Store, roster: Roster, clock: Clock, topic: Callable[[str], str]) -> None:
        self._store, self._roster, self._clock, self._topic = store, roster, clock, topic
        self._recent: deque[tuple[int, float]] = deque(maxlen=10_000)  # seq, and when it was written
        self._marked = store.journal.delivered
        self.last_seq = store.journal.last_seq
        self.on_fault: Callable[[StoreFault], object] = lambda _: None
        self.outbox = Outbox(self._outgoing, self._marked)

    def verdict(self, body: VerdictBody, guest: str | None) -> None:
        self._append("verdict", body, guest)

    def event(self, type: EventType, guest: str | None = None, **detail: object) -> None:
        """`guest` is a key. Erasure blanks it, so nothing in `detail` may tell who the guest is."""
        self._append("event", EventBody(type=type, detail=detail), guest)

    def read(self, from_seq: int, most: int, guest: str | None = None) -> list[tuple[str, dict[str, Any]]]:
        """Each entry's kind, and its message as it would be published now."""
        while self._recent and time.monotonic() - self._recent[0][1] > LATE_S:
            self._recent.popleft()
        journal = self._store.journal
        entries = journal.read(from_seq, most, guest)
        journal_id = journal.id if entries else ""
        return [(entry.kind, self._message(entry, journal_id)) for entry in entries]

    def save_mark(self) -> None:
        """The mark is saved seldom, to spare the SD card. After a crash, what followed it is sent twice."""
        if self.outbox.delivered != self._marked:
            self._store.journal.mark_delivered(self.outbox.delivered)
            self._marked = self.outbox.delivered

    def _append(self, kind: str, body: VerdictBody | EventBody, guest: str | None) -> None:
        seq = self._store.journal.append(kind, self._clock.now_s(), guest, body.model_dump())
        self._store.on_commit(partial(self._written, seq))

    def _written(self, seq: int) -> None:
        self.last_seq = seq
        self._recent.append((seq, time.monotonic()))
        self.outbox.send()

    def _message(self, entry: Entry, journal_id: str) -> dict[str, Any]:
        guest = self._roster.guest(entry.guest)
        return entry.body | {
            "journal": journal_id,
            "seq": entry.seq,
            "time": iso_time(entry.time_s),
            "late": entry.seq < (self._recent[0][0] if self._recent else self.last_seq + 1),
            "guest": guest.name if guest else None,
            "guest_key": entry.guest,
        }

    def _outgoing(self, from_seq: int, most: int) -> list[Outgoing]:
        try:
            messages = self.read(from_seq, min(most, self.last_seq + 1 - from_seq)) if from_seq <= self.last_seq else []
        except StoreFault as fault:  # it is asked for in the midst of connecting and committing, which must go on
            self.on_fault(fault)
            return []
        return [Outgoing(message["seq"], self._topic(kind), json.dumps(message).encode()) for kind, message in messages]
