"""Watching a release after the switch, to decide whether it stays or is rolled back."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from solegate.errors import SolegateError


@dataclass(frozen=True)
class ServiceHealth:
    pid: int
    release: str | None
    working: frozenset[str]  # mat, scanner, broker and so on


@dataclass(frozen=True)
class Proof:
    steady_s: float = 30  # three periods of the service's watchdog
    deadline_s: float = 150  # a scanner's lamp takes 25 s to warm, and an absent broker is sought every 10 s
    interval_s: float = 1

    def demand(self, ask: Callable[[], ServiceHealth | None], release: str, needed: frozenset[str]) -> None:
        """Raise unless one process of this release keeps answering, with every needed part working for a while."""
        started = steady_since = time.monotonic()
        pid = None
        while True:
            health, now = ask(), time.monotonic()
            if health is None or pid not in (None, health.pid):
                raise SolegateError("It crashed or hung after it started.")
            if health.release != release:
                raise SolegateError("The service runs another release. Check release_dir in its settings.")
            if broken := needed - health.working:
                if now - started >= self.deadline_s - self.steady_s:
                    raise SolegateError(f"These worked before it, and do not now: {', '.join(sorted(broken))}.")
                steady_since = now
            elif now - steady_since >= self.steady_s:
                return
            pid = health.pid
            time.sleep(self.interval_s)
