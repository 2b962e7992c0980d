"""The overstay of a guest who left by our door before we had heard that they came."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from solegate.access.overstay import overstay
from solegate.access.passages import Entry, Note, Passage
from solegate.access.premises import Premises
from solegate.roster.roster import Roster
from solegate.runtime.event_log import EventLog
from solegate.store.store import Store
from solegate.visits.log import PassageLog

MOST_WAITING = 2000
TURN = 20  # at a time, so that the door never waits long


class LateOverstays:
    def __init__(
        self, premises: Callable[[], Premises], roster: Roster, log: PassageLog, store: Store, event_log: EventLog
    ) -> None:
        self._premises, self._roster, self._log, self._store, self._event_log = premises, roster, log, store, event_log
        self._exits = defaultdict[tuple[str, str], deque[Entry]](deque)  # by the zones left and entered

    def note_written(self, entries: Sequence[Entry], premises: Premises) -> None:
        """Remember the leavers whom `premises` does not have inside, while it cannot hear their way in."""
        for entry in entries:
            match entry.what:
                case Passage(str(leaves), str(enters), is_leaving=True) if entry.guest and premises.is_unheard(leaves):
                    waiting = self._exits[leaves, enters]
                    if entry.guest not in premises.presence.inside and len(waiting) < MOST_WAITING:
                        waiting.append(entry)

    def report(self) -> None:
        """Look at some of those whose zone is heard again. The log must have settled."""
        premises = self._premises()
        for (leaves, enters), waiting in self._exits.items():
            for _ in range(0 if premises.is_unheard(leaves) else min(len(waiting), TURN)):
                self._look_at(waiting[0], leaves, enters, premises)
                waiting.popleft()

    def _look_at(self, left: Entry, leaves: str, enters: str, premises: Premises) -> None:
        guest, visit = self._roster.guest(left.guest), premises.presence.visits.get(left.guest or "")
        if guest and visit and (over := overstay(guest, visit, leaves, enters, left.time_s, premises)):
            with self._store.transaction():
                self._event_log.event("overstay", guest.key, **over.detail)
                self._log.write([Note(over, guest.key)])
