"""Every change to what passes have been used goes through here, so that the galleries and the site follow it."""

import json
import math
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from solegate.access.outcome import Spending
from solegate.broadcast import Broadcast
from solegate.roster.passes import Pass
from solegate.roster.roster import BUCKETS, Roster
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.store.pass_uses import UseRow
from solegate.store.store import Store


def write_rows(rows: Sequence[UseRow]) -> bytes:
    """Encode the rows. Equal rows give equal bytes, and no rows give no bytes."""
    return json.dumps(rows, separators=(",", ":")).encode() if rows else b""


def read_rows(data: bytes) -> list[UseRow]:
    return [UseRow(*row[: len(UseRow._fields)]) for row in json.loads(data or b"[]")]


class Uses:
    def __init__(self, store: Store, roster: Roster, event_log: EventLog, clock: Clock) -> None:
        self.changed: Broadcast[[str]] = Broadcast()  # a guest's key
        self.changed_here: Broadcast[[str]] = Broadcast()
        self._store, self._roster, self._event_log, self._clock = store, roster, event_log, clock
        self._run = secrets.token_hex(4)
        self._oldest_kept_s = -math.inf

    def spend(self, spending: Spending) -> None:
        now_s = round(self._clock.now_s(), 3)
        self._store.pass_uses.add(UseRow(spending.guest, spending.serial, self._run, now_s, now_s, spending.visits))
        self._store.on_commit(partial(self._announce, spending.guest, is_ours=True))

    def merge(self, rows: Iterable[UseRow], is_restored: bool = False) -> None:
        """Take in rows from another unit or a backup, and report each card that has been spent too often."""
        wanted = sorted(row for row in rows if not (self.is_of_erased_guest(row) or self._is_obsolete(row)))
        if not wanted:
            return
        with self._store.transaction():
            for (guest, serial), of_pass in groupby(wanted, key=lambda row: row[:2]):
                card = self._pass(guest, serial)
                before = self._store.pass_uses.of(guest, card).visits if card else 0
                self._store.pass_uses.merge(of_pass)
                if card and card.visits and before:
                    self._report_if_overspent(guest, card, before)
                self._store.on_commit(partial(self._announce, guest, is_ours=is_restored))

    def is_of_erased_guest(self, row: UseRow) -> bool:
        record = self._roster.record(row.guest)
        return record is not None and record.erased

    def purge(self, before_s: float) -> Iterator[None]:
        """Delete the use of passes that their guests no longer hold, once it is as old as the journal's limit."""
        self._oldest_kept_s = before_s
        for bucket in BUCKETS:
            for (guest, serial), rows in groupby(self._store.pass_uses.rows(bucket), key=lambda row: row[:2]):
                if all(map(self._is_obsolete, rows)):
                    self._store.pass_uses.drop(guest, serial)
                    self.changed_here.send(guest)
            yield

    def _report_if_overspent(self, guest: str, card: Pass, before: int) -> None:
        if (used := self._store.pass_uses.of(guest, card).visits) > max(before, card.visits or 0):
            self._event_log.event(
                "overspent", guest, pass_id=card.id, ticket=card.ticket, visits=card.visits, used=used
            )

    def _is_obsolete(self, row: UseRow) -> bool:
        """Whether the pass is surely gone. A guest who is unknown here, or whose passes conflict, may still hold it."""
        if row.last_s >= self._oldest_kept_s or (guest := self._roster.guest(row.guest)) is None:
            return False
        return not (self._pass(row.guest, row.serial) or guest.has_unreadable_pass or guest.has_disputed_passes)

    def _pass(self, key: str, serial: str) -> Pass | None:
        guest = self._roster.guest(key)
        return next((each for each in guest.passes if each.serial == serial), None) if guest else None

    def _announce(self, guest: str, is_ours: bool) -> None:
        self.changed.send(guest)
        if is_ours:
            self.changed_here.send(guest)
