"""Verdicts and events: writing them to the journal, and reading them back as messages."""

import time
from collections import deque
from functools import partial
from typing import Any

from solegate.broadcast import Broadcast
from solegate.protocol.describe import describe_guest
from solegate.protocol.messages import EventBody, EventType, VerdictBody, iso_time
from solegate.roster.roster import Roster
from solegate.runtime.clock import Clock
from solegate.store.journal import EVERYTHING, Entry, Selection
from solegate.store.store import Store

LATE_S = 2
_WITH_RECORD = ("guest_changed", "conflict")


class EventLog:
    def __init__(self, store: Store, roster: Roster, clock: Clock) -> None:
        self.last_seq = self._appended_seq = store.journal.last_seq
        self.grown: Broadcast[[]] = Broadcast()
        self._store, self._roster, self._clock = store, roster, clock
        self._recent: deque[tuple[int, float]] = deque(maxlen=10_000)  # seq, and when it was written

    def verdict(self, body: VerdictBody, guest: str | None) -> None:
        self._append("verdict", body, guest)

    def event(self, type: EventType, guest: str | None = None, **detail: object) -> None:
        """Record an event. `guest` is a key. Erasure blanks it, so nothing in `detail` may tell who the guest is."""
        self._append("event", EventBody(type=type, detail=detail), guest)

    def read(self, from_seq: int, most: int, only: Selection = EVERYTHING) -> list[tuple[str, dict[str, Any]]]:
        """Each entry's kind, and its message as it would be published now."""
        while self._recent and time.monotonic() - self._recent[0][1] > LATE_S:
            self._recent.popleft()
        journal = self._store.journal
        entries = journal.read(from_seq, most, only)
        journal_id = journal.id if entries else ""
        return [(entry.kind, self._message(entry, journal_id)) for entry in entries]

    def _append(self, kind: str, body: VerdictBody | EventBody, guest: str | None) -> None:
        seq = self._store.journal.append(kind, self._clock.now_s(), guest, body.model_dump())
        self._appended_seq = seq
        self._store.on_commit(partial(self._written, seq))

    def _written(self, seq: int) -> None:
        self._recent.append((seq, time.monotonic()))
        if seq == self._appended_seq:  # the last of its transaction
            self.last_seq = seq
            self._store.high_water.note_seq(seq)
            self.grown.send()

    def _message(self, entry: Entry, journal_id: str) -> dict[str, Any]:
        """Build an entry's message. The guest's details come from the roster, since the journal holds none."""
        guest = self._roster.guest(entry.guest)
        message = entry.body | {
            "journal": journal_id,
            "seq": entry.seq,
            "time": iso_time(entry.time_s),
            "late": entry.seq < (self._recent[0][0] if self._recent else self.last_seq + 1),
            "guest": guest.name if guest else None,
            "guest_key": entry.guest,
            "customer": guest.customer if guest else None,
        }
        if entry.kind == "event":
            has_record = entry.body["type"] in _WITH_RECORD
            message["record"] = None
            if guest and has_record:
                described = describe_guest(guest, self._roster, self._clock.now_s(), self._store.pass_uses.of)
                message["record"] = described.model_dump()
        return message
