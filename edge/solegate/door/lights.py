"""What the lights and the buzzer show. No I/O and no clock. No two signals differ by colour alone."""

import math
from typing import Literal

Signal = Literal["accept", "retry", "deny", "busy", "updating", "fault", "idle"]

BEAT_S = 0.125
# A word for each beat: g, a and r are the green, amber and red lights, and b is the buzzer.
VERDICTS = {
    "accept": "gb g g g g g g g g g g g",
    "retry": "ab a - - ab a - - a a - - a a",
    "deny": "rb rb rb rb rb r r r r r r r",
}
STATES = {
    "idle": "-",
    "busy": "a",
    "updating": "a a a a g g g g",
    "fault": "r - - - - - - - - - - - - - - -",
    "alarm": "rb rb - -",
}


class Lights:
    """Tracks what the lights and buzzer show. A verdict plays once, over a state that repeats until the next state."""

    def __init__(self) -> None:
        self._state = "idle"
        self._verdict: list[str] = []
        self._verdict_at = -math.inf

    def show(self, signal: Signal, now: float) -> None:
        if signal in STATES:
            self._state = signal
            return
        self._verdict, self._verdict_at = VERDICTS[signal].split(), now
        if self._state == "busy":
            self._state = "idle"

    def stay_dark(self, now: float) -> bool:
        """Whether no signal has anything more to show."""
        return self._state == "idle" and now >= self._verdict_at + BEAT_S * len(self._verdict)

    def lit(self, now: float, alarm: bool, released: bool) -> str:
        """The letters of the outputs that are on."""
        beat = (now - self._verdict_at) / BEAT_S
        if beat < len(self._verdict):
            return self._verdict[int(beat)]
        if released:
            return "g"
        pattern = STATES["alarm" if alarm else self._state].split()
        return pattern[int(now / BEAT_S) % len(pattern)]
