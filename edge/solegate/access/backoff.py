"""Someone who keeps failing on a guest's claim waits longer and longer for the next try."""

FREE_FAILURES = 3
FIRST_WAIT_S = 30
LONGEST_WAIT_S = 900
FORGET_AFTER_S = 3600


class Backoff:
    def __init__(self) -> None:
        self._failures: dict[str, tuple[int, float]] = {}  # guest: how many, and when the last was

    def fail(self, guest: str, now_s: float) -> None:
        self._failures = {key: seen for key, seen in self._failures.items() if now_s - seen[1] < FORGET_AFTER_S}
        self._failures[guest] = (self._failures.get(guest, (0, 0))[0] + 1, now_s)

    def succeed(self, guest: str) -> None:
        self._failures.pop(guest, None)

    def wait_s(self, guest: str, now_s: float) -> float:
        count, last_s = self._failures.get(guest, (0, 0))
        if count < FREE_FAILURES:
            return 0
        return max(0, last_s + min(FIRST_WAIT_S << (count - FREE_FAILURES), LONGEST_WAIT_S) - now_s)
