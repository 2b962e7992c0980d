"""Presence since the last closing time, kept true to the log.

An entry that comes out of order is counted at once, for the door's sake. The day is then gone through again in short
turns, so that every unit ends with the same presence, whatever the order in which it heard.
"""

import math
from collections.abc import Iterator, Sequence

from solegate.access.passages import Entry
from solegate.access.presence import Presence
from solegate.runtime.clock import Clock
from solegate.runtime.loop import Loop
from solegate.site_time import SiteTime
from solegate.store.passages import Passages, Place
from solegate.visits.current_rules import CurrentRules

_BEFORE_ALL: Place = (-math.inf, "", 0)


class Today:
    def __init__(self, passages: Passages, rules: CurrentRules, clock: Clock, loop: Loop) -> None:
        self.began_s, self._ends_s = -math.inf, math.inf
        self._passages, self._rules, self._clock, self._loop = passages, rules, clock, loop
        self._time: SiteTime | None = None
        self._presence, self._last = Presence(), _BEFORE_ALL
        self._is_in_order = True
        self._replay: Iterator[None] | None = None
        self._replayed = _BEFORE_ALL

    @property
    def presence(self) -> Presence:
        time = self._rules.now.time
        if time != self._time or not self.began_s <= self._clock.now_s() < self._ends_s:
            self._begin_day(time)
        return self._presence

    def follow(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if self._time and self.began_s <= entry.time_s < self._ends_s:
                self._presence.apply(entry)
                self._is_in_order &= entry.place > (self._replayed if self._replay else self._last)
                self._last = max(self._last, entry.place)

    def forget(self, guest: str) -> None:
        """Count the day again without an erased guest's name."""
        if self._presence.visits.pop(guest, None) or self._replay:
            self._presence.inside.pop(guest, None)
            self._is_in_order = False

    def tick(self) -> None:
        if not (self._is_in_order or self._replay):
            self._loop.in_turns(self.settle())

    def settle(self) -> Iterator[None]:
        """Yield often until presence is what the log says. Entries that keep coming do not hold that up."""
        for _ in range(2):  # one may have been under way before the last entry came
            if not (self._is_in_order or self._replay):
                self._is_in_order, self._replay = True, self._go_through()
            while replay := self._replay:
                try:
                    next(replay, None)
                except Exception:
                    self._is_in_order, self._replay = False, None
                    raise
                yield

    def _begin_day(self, time: SiteTime | None) -> None:
        """A new day is empty. Only a start, a leap of the clock or a new closing time has much to read."""
        self.began_s, self._ends_s = time.between_closings(self._clock.now_s()) if time else (-math.inf, math.inf)
        self._time, self._presence, self._is_in_order, self._replay = time, Presence(), not time, None
        if time:
            for _ in self._go_through():
                pass
            self._is_in_order = True

    def _go_through(self) -> Iterator[None]:
        presence, self._replayed = Presence(), _BEFORE_ALL
        for page in self._passages.pages(self.began_s, self._ends_s):
            for entry in page:
                presence.apply(entry)
            self._replayed = page[-1].place
            yield
        self._presence, self._last, self._replay = presence, self._replayed, None
