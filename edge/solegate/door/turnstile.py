"""A turnstile's two wires: pulses that release it, and a contact that reports each passage. No I/O and no clock."""

import math
from collections import deque

from solegate.door.settings import TurnstileSettings

BOUNCE_S = 0.15  # a contact must rest this long between passages, and no rotor turns as fast
STUCK_S = 10
LATE_S = 2  # a pulse that could not be given by then is not given, for its release is counted from the asking


class PassageContact:
    def __init__(self) -> None:
        self.closed_at = -math.inf  # when it was last read as closed
        self._began_at = -math.inf
        self._open_since: float | None = None  # one that is closed when the unit starts is no passage

    @property
    def is_stuck(self) -> bool:
        return self._open_since is None and self.closed_at - self._began_at > STUCK_S

    def watch(self, is_closed: bool, now: float) -> bool:
        """Take a reading, and say whether a passage has begun."""
        if not is_closed:
            self._open_since = now if self._open_since is None else self._open_since
            return False
        is_first = self.closed_at == -math.inf
        is_passage = self._open_since is not None and (is_first or now - self._open_since >= BOUNCE_S)
        if is_passage or is_first:
            self._began_at = now
        self._open_since, self.closed_at = None, now
        return is_passage


class Pulses:
    """Each pulse and each gap is timed from when it really began, so a late turn cannot merge two or shorten one."""

    def __init__(self, settings: TurnstileSettings, contact: PassageContact) -> None:
        self._settings, self._contact = settings, contact
        self._due: deque[float] = deque()  # the latest time for each
        self._on_until: float | None = None
        self._off_since = -math.inf

    def add(self, pulses: int, now: float) -> None:
        period_s = self._settings.pulse_s + self._settings.gap_s
        for _ in range(pulses):
            self._due.append(max(now + LATE_S, self._due[-1] if self._due else now) + period_s)

    def is_on(self, now: float) -> bool:
        if self._on_until is not None and now >= self._on_until:
            self._on_until, self._off_since = None, now
        while self._due and now > self._due[0]:
            self._due.popleft()
        rests_since = max(self._off_since, self._contact.closed_at)  # a rotor that still turns would miss it
        if self._due and self._on_until is None and now >= rests_since + self._settings.gap_s:
            self._due.popleft()
            self._on_until = now + self._settings.pulse_s
        return self._on_until is not None
