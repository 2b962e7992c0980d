"""Slowing repeated guesses at a password."""

import time
from collections.abc import Callable
from threading import Lock

from solegate.roster.roster import fold

FREE_FOR_A_NAME, FREE_FOR_AN_ADDRESS = 4, 20  # several people share the address of one desk
FIRST_WAIT_S, LONGEST_WAIT_S = 5, 300
FORGOTTEN_S = 3600


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, Lock()
        self._failures: dict[str, tuple[int, float]] = {}  # how many, and the time of the last

    def begin(self, name: str, address: str) -> float:
        """Return the seconds still to wait. If none, the try counts as failed at once, so that tries cannot race."""
        free, now = _free_tries(name, address), self._clock()
        with self._lock:
            self._failures = {key: each for key, each in self._failures.items() if now - each[1] < FORGOTTEN_S}
            failures = {key: self._failures.get(key, (0, now)) for key in free}
            wait_s = max(last + _wait_s(count - free[key]) - now for key, (count, last) in failures.items())
            if wait_s <= 0:
                self._failures |= {key: (count + 1, now) for key, (count, _) in failures.items()}
            return max(wait_s, 0)

    def succeed(self, name: str, address: str) -> None:
        """Clear the name's failures, and only this try of the address's, or signing in would buy more guesses."""
        of_name, of_address = _free_tries(name, address)
        with self._lock:
            self._failures.pop(of_name, None)
            count, last = self._failures[of_address]
            self._failures[of_address] = count - 1, last


def _free_tries(name: str, address: str) -> dict[str, int]:
    return {f"name {fold(name[:200])}": FREE_FOR_A_NAME, f"address {address}": FREE_FOR_AN_ADDRESS}


def _wait_s(beyond_free: int) -> float:
    return 0 if beyond_free < 0 else min(FIRST_WAIT_S << min(beyond_free, 10), LONGEST_WAIT_S)
