"""Deleting what has been kept long enough: biometrics, guests, and the oldest rows of the journal and the log."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from solegate.config import Config
from solegate.roster.guest import Guest
from solegate.roster.roster import BUCKETS
from solegate.roster.uses import UseOf, last_pass_ends_s
from solegate.runtime.clock import DAY_S, JUMP_S, WITNESSED_DAYS, Clock
from solegate.runtime.loop import Every, Loop
from solegate.site.heartbeat import Heartbeat
from solegate.site.known_units import KnownUnits
from solegate.site.peers import Peers
from solegate.site.uplink import Uplink
from solegate.site.writer import RETENTION, RosterWriter
from solegate.store.store import Store

ROUND_S = 600


@dataclass(frozen=True)
class Limits:
    """What ended before these times is due to go."""

    journal_s: float = -math.inf
    biometrics_s: float = -math.inf
    guests_s: float = -math.inf
    old_guests_too: bool = False  # those whom release 0.1 stored
    added_after_s: float | None = None  # if set, no guest who was added before it is touched

    def forgets(self, guest: Guest, use_of: UseOf) -> bool:
        """Whether a guest is due to be forgotten. One who has never had a pass counts from when they were added."""
        if guest.created_s is None and not self.old_guests_too:
            return False
        ended_s = last_pass_ends_s(guest, use_of)
        if ended_s is None and (guest.passes or guest.has_unreadable_pass):
            return False
        times_s = [ended_s, guest.created_s, *(enrolment.time for enrolment in guest.enrolments.values())]
        return max((time_s for time_s in times_s if time_s is not None), default=math.inf) < self.guests_s

    def drops_biometrics(self, guest: Guest, observed: bool, use_of: UseOf) -> bool:
        """Whether a guest's biometrics are due to go.

        They may enrol before renewing, so a new enrolment gets its day.
        """
        enrolled_s = [enrolment.time for enrolment in guest.enrolments.values()]
        if not (enrolled_s or observed) or (ended_s := last_pass_ends_s(guest, use_of)) is None:
            return False
        if self.added_after_s is not None and (guest.created_s or -math.inf) < self.added_after_s:
            return False
        return max([ended_s, *enrolled_s]) < self.biometrics_s


@dataclass(frozen=True)
class Ageing:
    """Works out how old things are, as far as that can be proven."""

    config: Config
    clock: Clock
    peers: Peers
    known: KnownUnits
    uplink: Uplink
    heartbeat: Heartbeat

    def limits(self) -> Limits:
        if not self.clock.trusted or self.peers.with_another_time:
            return Limits()
        privacy, now_s = self.config.privacy, self.clock.now_s()
        journal_s, biometrics_s = now_s - privacy.journal_days * DAY_S, now_s - privacy.biometrics_days * DAY_S
        if self.uplink.is_apart():  # nobody can dispute our time, or tell us of a renewal
            biometrics_s = min(biometrics_s, self.clock.witnessed_s(WITNESSED_DAYS))
        if not self.clock.is_proven:  # right or wrong, it is the time by which the newest guests got their passes
            return Limits(biometrics_s=biometrics_s, added_after_s=self.clock.unbroken_since_s - JUMP_S)
        peers = {unit: peer.beat for unit, peer in self.peers.with_our_key.items() if peer.beat.is_ready}
        # Nothing brings back a guest who was forgotten. So no unit may be holding a renewal that we have not heard.
        if not self.heartbeat.leads or self.uplink.is_apart() or not peers.keys() >= set(self.known.others):
            return Limits(journal_s, biometrics_s)
        days = max([privacy.guest_days, *(beat.guest_days for beat in peers.values())])
        guests_s = min(now_s - days * DAY_S, self.clock.witnessed_s(min(days, WITNESSED_DAYS)))
        old_too = privacy.forget_old_guests or any(beat.forgets_old_guests for beat in peers.values())
        return Limits(journal_s, biometrics_s, guests_s, old_too)


class Retention:
    def __init__(
        self,
        ageing: Ageing,
        store: Store,
        writer: RosterWriter,
        purge_visits: Callable[[float], Iterator[None]],
        loop: Loop,
    ) -> None:
        self._purge_visits = purge_visits
        self._ageing, self._store, self._writer, self._loop = ageing, store, writer, loop
        self._period, self._is_sweeping = Every(ROUND_S), False
        self._last = Limits()

    def tick(self) -> None:
        """Begin a round when one is due, or when much more has become old than at the last."""
        limits, last = self._ageing.limits(), self._last
        if not self._ageing.uplink.is_in_step():  # a renewal may be on its way
            limits = replace(limits, guests_s=-math.inf)
        has_leapt = limits.biometrics_s > last.biometrics_s + ROUND_S or limits.guests_s > last.guests_s + ROUND_S
        has_been_proven = limits.journal_s > last.journal_s + ROUND_S
        if not self._is_sweeping and (self._period.is_due() or has_leapt or has_been_proven):
            self._last, self._is_sweeping = limits, True
            self._loop.in_turns(self._sweep(limits.guests_s), self._end_round)

    def _end_round(self) -> None:
        self._is_sweeping = False

    def _sweep(self, guests_s: float) -> Iterator[None]:
        journal, roster = self._store.journal, self._writer.roster
        delivered = journal.delivered if self._ageing.config.mqtt else journal.last_seq
        while journal.purge(self._ageing.limits().journal_s, delivered):
            yield
        yield from self._purge_visits(self._ageing.limits().journal_s)
        use_of = self._store.pass_uses.of
        observed = self._store.observations.guests()
        for bucket in BUCKETS:
            if (limits := self._ageing.limits()) == Limits():
                return
            limits = replace(limits, guests_s=min(limits.guests_s, guests_s))
            for key in list(roster.bucket(bucket)):
                if (guest := roster.guest(key)) and limits.forgets(guest, use_of):
                    self._writer.erase(guest, RETENTION)
                elif guest and limits.drops_biometrics(guest, key in observed, use_of):
                    self._writer.drop_biometrics(guest)
                yield
