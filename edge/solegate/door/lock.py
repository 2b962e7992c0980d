"""When the lock is released, and what the switches mean. No I/O and no clock."""

import math
from typing import NamedTuple

from solegate.door.settings import DoorSettings

# A door that was pushed just as the lock came back on takes a moment to part its contact.
SWING_S = 1.0


class Switches(NamedTuple):
    exit_pressed: bool = False
    scan_pressed: bool = False
    door_open: bool = False
    fire: bool = False

    def debounced(self, before: "Switches", now: "Switches") -> "Switches":
        """The new steady state, in which a switch changes only once two readings in a row agree on it."""
        return Switches(*(new if new == old else steady for steady, old, new in zip(self, before, now, strict=True)))


class Lock:
    def __init__(self, settings: DoorSettings, now: float) -> None:
        self._settings = settings
        self._switches = Switches()
        self._released_until = now  # so a door that is open when the unit starts may be held, but was not forced
        self._opened_at = -math.inf
        self.alarm: str | None = None  # door_forced or door_held, until the door closes

    @property
    def fire(self) -> bool:
        return self._switches.fire

    def is_released(self, now: float) -> bool:
        return self.fire or now < self._released_until

    def release(self, now: float, longer: bool = False) -> None:
        seconds = self._settings.longer_open_s if longer else self._settings.open_s
        self._released_until = max(self._released_until, now + seconds)

    def watch(self, switches: Switches, now: float) -> list[str]:
        """Take a reading of the switches, and name what has happened since the last."""
        before, self._switches = self._switches, switches
        events = []
        if switches.fire != before.fire:
            events.append("fire" if switches.fire else "fire_cleared")
            self._released_until = max(self._released_until, now)
        if switches.exit_pressed and not before.exit_pressed:
            events.append("exit_button")
            if not self._settings.turnstile:  # which gets a pulse, and only if it is a way out
                self.release(now)
        if switches.scan_pressed and not before.scan_pressed:
            events.append("scan_button")
        if switches.door_open and not before.door_open:
            self._opened_at = now
        alarm = self._alarm_at(now)
        if alarm != self.alarm:
            events.append(alarm or "door_closed")
            self.alarm = alarm
        return events

    def _alarm_at(self, now: float) -> str | None:
        if not self._switches.door_open:
            return None
        if self.alarm or self.fire:
            return self.alarm
        # The exit button cuts the lock's power by itself, for as long as it is held.
        if self._opened_at == now and now > self._released_until + SWING_S and not self._switches.exit_pressed:
            return "door_forced"
        return "door_held" if now > max(self._opened_at, self._released_until) + self._settings.held_s else None
