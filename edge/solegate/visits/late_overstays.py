"""The overstay of a guest who left by our door before we had heard that they came."""

from collections import deque
from collections.abc import Callable, Sequence

from solegate.access.overstay import overstay
from solegate.access.passages import Entry, Note, Overstay, Passage
from solegate.access.premises import Premises
from solegate.roster.roster import Roster
from solegate.runtime.event_log import EventLog
from solegate.store.store import Store
from solegate.visits.log import PassageLog

MOST_WAITING = 2000


class LateOverstays:
    def __init__(
        self, premises: Callable[[], Premises], roster: Roster, log: PassageLog, store: Store, event_log: EventLog
    ) -> None:
        self._premises, self._roster, self._log, self._store, self._event_log = premises, roster, log, store, event_log
        self._exits: deque[Entry] = deque(maxlen=MOST_WAITING)

    def note_written(self, entries: Sequence[Entry], premises: Premises) -> None:
        """Remember the leavers whom `premises` does not have inside, while it cannot hear their way in."""
        for entry in entries:
            match entry.what:
                case Passage(leaves=str(zone), is_leaving=True) if entry.guest and premises.is_unheard(zone):
                    if entry.guest not in premises.presence.inside:
                        self._exits.append(entry)

    def report(self) -> None:
        """Look at those whose zone is heard again. The log must have settled."""
        premises = self._premises()
        for entry in list(self._exits):
            passage = entry.what
            assert isinstance(passage, Passage) and passage.leaves and passage.enters
            if premises.is_unheard(passage.leaves):
                continue
            guest, visit = self._roster.guest(entry.guest), premises.presence.visits.get(entry.guest or "")
            if guest and visit and visit.began_s < entry.time_s:
                self._record(guest.key, overstay(guest, visit, passage.leaves, passage.enters, entry.time_s, premises))
            self._exits.remove(entry)

    def _record(self, guest: str, over: Overstay | None) -> None:
        if over:
            with self._store.transaction():
                self._event_log.event("overstay", guest, **over._asdict())
                self._log.write([Note(over, guest)])
