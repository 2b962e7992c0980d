"""All that a unit keeps of visits, as the gate reads it and as the doorkeeper adds to it."""

import math
from collections.abc import Iterator

from solegate.access.outcome import Outcome
from solegate.access.passes import windows
from solegate.access.premises import Premises
from solegate.roster.guest import Guest
from solegate.roster.layout import Join
from solegate.roster.roster import Roster
from solegate.roster.uses import passes_after_use
from solegate.runtime.clock import DAY_S, Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.store.store import Store
from solegate.visits.current_rules import CurrentRules
from solegate.visits.hearing import Hearing
from solegate.visits.late_overstays import LateOverstays
from solegate.visits.log import PassageLog
from solegate.visits.today import Today
from solegate.visits.uses import Uses


class VisitBooks:
    def __init__(self, unit: str, store: Store, roster: Roster, event_log: EventLog, clock: Clock, loop: Loop) -> None:
        self.unit, self.rules = unit, CurrentRules(roster)
        self.log, self.uses = PassageLog(unit, store, roster, clock), Uses(store, roster, event_log, clock)
        self.today = Today(store.passages, self.rules, clock, loop)
        self.hearing = Hearing(unit, self.log, store.database, clock)
        self._store, self._roster, self._clock = store, roster, clock
        self._late_overstays = LateOverstays(self.premises, roster, self.log, store, event_log)
        self.log.grown.subscribe(self.today.follow)

    @property
    def join(self) -> Join | None:
        """The zones that our own door joins."""
        return self.rules.now.layout.joins.get(self.unit)

    @property
    def is_way_out(self) -> bool:
        return self.join is not None and self.join.is_way_out

    def premises(self) -> Premises:
        reading, presence = self.rules.now, self.today.presence
        return Premises(
            rules=reading.rules,
            layout=reading.layout,
            wall_minute=reading.time.wall_minute if reading.time else None,
            closed_s=self.today.began_s,
            presence=presence,
            use_of=self._store.pass_uses.of,
            unheard_since_s=self.hearing.unheard_since_s(reading.layout.joins),
        )

    def record(self, outcome: Outcome, premises: Premises) -> None:
        """Write what an outcome adds. A site with no rules keeps no log."""
        if self.rules.now.version:
            self._late_overstays.note_written([row.entry() for row in self.log.write(outcome.notes)], premises)
        if outcome.spending:
            self.uses.spend(outcome.spending)

    def windows_of(self, guest: Guest) -> list[tuple[float, float]]:
        """When the guest's passes may hold at this door."""
        passes = () if guest.is_suspended else passes_after_use(guest, self._store.pass_uses.of)
        if (join := self.join) is None:
            return windows(passes, self.unit)
        return windows(passes, self.unit, join.leaves if join.is_way_out else join.enters)

    def follow(self, key: str, _before: Guest | None) -> None:
        if self._roster.guest(key) is None:
            self.today.forget(key)

    def tick(self) -> None:
        self.today.tick()
        if time := self.rules.now.time:
            self._late_overstays.report(time)

    def purge(self, before_s: float) -> Iterator[None]:
        """Delete what is older than the journal's limit and than today, and what a wrong clock has dated ahead."""
        is_proven = before_s > -math.inf
        before_s = min(before_s, self.premises().closed_s) if self.rules.now.time else before_s
        while self.log.purge(before_s, self._clock.now_s() + DAY_S if is_proven else math.inf):
            yield
        if is_proven:
            yield from self.uses.purge(before_s)
