"""Reporting a wristband or a customer id that units which were apart have given to two guests."""

import time
from collections.abc import Callable

from solegate.roster.guest import Guest
from solegate.roster.roster import Roster
from solegate.runtime.event_log import EventLog

WAIT_S = 1  # a wristband that is handed on changes two guests, and they do not arrive together


class SharedLabels:
    def __init__(self, roster: Roster, event_log: EventLog, is_in_step: Callable[[], bool]) -> None:
        self._roster, self._event_log, self._is_in_step = roster, event_log, is_in_step
        self._suspects: dict[tuple[str, str], float] = {}  # a guest's key and a fact, and since when

    def follow(self, key: str, before: Guest | None) -> None:
        if guest := self._roster.guest(key):
            for fact in self._roster.shared_labels(guest):
                if before is None or before.label(fact) != guest.label(fact):
                    self._suspects[key, fact] = time.monotonic()

    def report(self) -> None:
        if not self._is_in_step():
            return
        for key, fact in [suspect for suspect, since in self._suspects.items() if time.monotonic() - since > WAIT_S]:
            guest = self._roster.guest(key)
            if guest and (others := self._roster.shared_labels(guest).get(fact)):
                self._event_log.event("conflict", key, fact=fact, shared_with=others)
            del self._suspects[key, fact]
