"""Deleting what has been kept long enough."""

import math
from collections.abc import Callable

from solegate.config import Config
from solegate.roster.guest import Guest
from solegate.runtime.clock import DAY_S, Clock
from solegate.runtime.loop import Every
from solegate.site.peers import Peers
from solegate.site.writer import RosterWriter
from solegate.store.store import Store

GUESTS_AT_A_TIME = 20


class Retention:
    def __init__(
        self,
        config: Config,
        store: Store,
        writer: RosterWriter,
        clock: Clock,
        peers: Peers,
        is_apart: Callable[[], bool],
    ) -> None:
        self._privacy, self._delivers = config.privacy, config.mqtt is not None
        self._store, self._writer, self._clock, self._peers, self._is_apart = store, writer, clock, peers, is_apart
        self._round, self._allowed = Every(600), False

    def tick(self) -> None:
        if (allowed := self._may_delete()) != self._allowed:
            self._allowed = allowed
            self._round.hurry()
        if self._round.is_due():
            if self._clock.trusted:
                self._store.database.set("trusted_time", self._clock.now_s())
            if self._purge():
                self._round.hurry()

    def _may_delete(self) -> bool:
        """Whether the time is sure enough. A purge of biometrics spreads to the whole site."""
        if self._peers.with_another_time:
            return False
        return self._clock.is_proven if self._is_apart() else self._clock.trusted

    def _purge(self) -> bool:
        """Do a little, so that the door never waits long, and say whether more is due."""
        journal = self._store.journal
        # By a clock in doubt, nothing is old. Only the limit on the journal's size still applies.
        now_s = self._clock.now_s() if self._allowed else -math.inf
        delivered = journal.delivered if self._delivers else journal.last_seq
        more_rows = journal.purge(now_s - self._privacy.journal_days * DAY_S, delivered)
        before_s, observed = now_s - self._privacy.biometrics_days * DAY_S, self._store.observations.guests()
        due = [guest for guest in self._writer.roster if _has_lapsed(guest, before_s, guest.key in observed)]
        for guest in due[:GUESTS_AT_A_TIME]:
            self._writer.drop_biometrics(guest)
        return more_rows or len(due) > GUESTS_AT_A_TIME


def _has_lapsed(guest: Guest, before_s: float, observed: bool) -> bool:
    """Whether a guest has biometrics to delete. One who returns may enrol before renewing, and gets a day for that."""
    ended_s = guest.last_pass_ends_s
    if ended_s is None or ended_s >= before_s:
        return False
    enrolled_s = [enrolment.time for enrolment in guest.enrolments.values()]
    return max(enrolled_s) < before_s if enrolled_s else observed
