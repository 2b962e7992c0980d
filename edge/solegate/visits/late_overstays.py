"""The overstay of a guest who left by our door before we had heard that they came."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from solegate.access.overstay import overstay
from solegate.access.passages import Entry, Note, Overstay, Passage
from solegate.access.premises import Premises
from solegate.access.presence import Presence, Visit
from solegate.roster.roster import Roster
from solegate.runtime.event_log import EventLog
from solegate.site_time import SiteTime
from solegate.store.store import Store
from solegate.visits.log import PassageLog

MOST_WAITING = 2000
TURN = 20  # at a time, so that the door never waits long


class _Exit(NamedTuple):
    """An entry of the log that is still to be looked at. It names no guest, so erasure has nothing to do here."""

    stream: str
    seq: int
    leaves: str
    enters: str


class LateOverstays:
    def __init__(
        self, premises: Callable[[], Premises], roster: Roster, log: PassageLog, store: Store, event_log: EventLog
    ) -> None:
        self._premises, self._roster, self._log, self._store, self._event_log = premises, roster, log, store, event_log

    def note_written(self, entries: Sequence[Entry], premises: Premises) -> None:
        """Store the leavers of whose entry `premises` knows nothing, while it cannot hear their way in."""
        for entry in entries:
            match entry.what:
                case Passage(str(leaves), str(enters), is_leaving=True, are_companions=False) if entry.guest:
                    visit = premises.presence.inside.get(entry.guest)
                    if not (visit and visit.passes) and premises.is_unheard(leaves):
                        self._save([*self._waiting(), _Exit(entry.stream, entry.seq, leaves, enters)])

    def report(self, time: SiteTime) -> None:
        """Look at some of those whose zone is heard again."""
        if not (waiting := self._waiting()):
            return
        premises = self._premises()
        heard = {zone for zone in {each.leaves for each in waiting} if not premises.is_unheard(zone)}
        if due := [each for each in waiting if each.leaves in heard][:TURN]:
            with self._store.transaction():
                for each in due:
                    self._look_at(each, premises, time)
                self._save([each for each in waiting if each not in due])

    def _look_at(self, waiting: _Exit, premises: Premises, time: SiteTime) -> None:
        left = self._store.passages.entry(waiting.stream, waiting.seq)
        if left is None or (guest := self._roster.guest(left.guest)) is None:
            return
        visit = self._visit_ended_by(left, guest.key, time)
        if visit and (over := overstay(guest, visit, waiting.leaves, waiting.enters, left.time_s, premises)):
            self._event_log.event("overstay", guest.key, **over.detail)
            self._log.write([Note(over, guest.key)])

    def _visit_ended_by(self, left: Entry, guest: str, time: SiteTime) -> Visit | None:
        """The visit as it stood then. Since then the site may have closed, and the guest may have come again."""
        presence, closed_s = Presence(), time.between_closings(left.time_s)[0]
        for entry in self._store.passages.of_guest(guest):
            is_reported_since = isinstance(entry.what, Overstay) and (entry.what.left_s or 0) <= left.time_s
            if entry.time_s >= closed_s and (entry.place < left.place or is_reported_since):
                presence.apply(entry)
        return presence.inside.get(guest)

    def _waiting(self) -> list[_Exit]:
        return [_Exit(*each) for each in json.loads(self._store.database.get("unchecked_exits") or "[]")]

    def _save(self, waiting: Sequence[_Exit]) -> None:
        self._store.database.set("unchecked_exits", json.dumps(waiting[-MOST_WAITING:]))
