"""The door on its pins: a thread reads the switches, and keeps the relay and the lights in step with the rules."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from threading import Event, RLock, Thread
from typing import Self

from solegate.door.lights import Lights, Signal
from solegate.door.lock import Lock, Switches
from solegate.door.settings import DoorSettings
from solegate.door.turnstile import PassageContact, Pulses
from solegate.gpio import GpioFault, Pins

POLL_S = 0.04  # two readings make a press, and a brisk one lasts 0.1 s
PASSAGE_POLL_S = 0.005  # a turnstile's contact may close for only 50 ms, and other threads make a reading late
PASSED = "passed"
STUCK = "The turnstile's passage contact stays closed, so no pulse is given. Wire its normally open contact."
FIRE = "The fire loop is open, which releases the door. If there is no alarm, check its wires."


def claim_pins(settings: DoorSettings) -> Pins:
    """Claim the door's pins: the switches as pulled-up inputs, and the rest as outputs that start low."""
    switches = (settings.exit_pin, settings.scan_pin, settings.contact_pin, settings.fire_pin)
    inputs = (*switches, settings.turnstile and settings.turnstile.passage_pin)
    with ExitStack() as undo:
        pins = undo.enter_context(closing(Pins()))
        for pin in settings.pins.values():
            if pin in inputs:
                pins.claim_input(pin, pull_up=True)
            else:
                pins.claim_output(pin)
        undo.pop_all()
    return pins


def read_switches(pins: Pins, settings: DoorSettings) -> Switches:
    return Switches(
        exit_pressed=not pins.is_high(settings.exit_pin),
        scan_pressed=not pins.is_high(settings.scan_pin),
        door_open=settings.contact_pin is not None and pins.is_high(settings.contact_pin),
        fire=settings.fire_pin is not None and pins.is_high(settings.fire_pin),
    )


class Door:
    """Drives the relay, lights and buzzer, and polls the switches on a thread of its own.

    The relay is at rest on entering and on leaving. No method blocks, and `report` is called on a polling thread,
    with the name of an event or with PASSED.
    """

    def __init__(
        self, settings: DoorSettings, report: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.fault: str | None = None  # why the door is not under our control now
        self._settings, self._report, self._clock = settings, report, clock
        self._lock, self._lights = Lock(settings, clock()), Lights()
        self._contact = PassageContact()
        self._pulses = Pulses(settings.turnstile, self._contact) if settings.turnstile else None
        self._passage_fault: GpioFault | None = None
        self._lamps = {
            "g": settings.green_pin,
            "a": settings.amber_pin,
            "r": settings.red_pin,
            "b": settings.buzzer_pin,
        }
        self._high: set[int] = set()
        self._is_at_rest = False  # no output will change until a switch does, or we are called
        self._guard, self._stop = RLock(), Event()

    def __enter__(self) -> Self:
        self._pins = claim_pins(self._settings)
        self._threads = [Thread(target=self._poll, name="door", daemon=True)]
        if turnstile := self._settings.turnstile:
            pin = turnstile.passage_pin
            self._threads.append(Thread(target=self._poll_passages, args=(pin,), name="passages", daemon=True))
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self._pins.close()

    def unlock(self, longer: bool = False) -> None:
        with self._guard:
            self._lock.release(self._clock(), longer)
            self._refresh()

    def pulse(self, times: int) -> None:
        assert self._pulses
        with self._guard:
            self._pulses.add(times, self._clock())
            self._refresh()

    def signal(self, signal: Signal) -> None:
        with self._guard:
            self._lights.show(signal, self._clock())
            self._refresh()

    def _poll(self) -> None:
        steady = before = Switches()
        try:
            while not self._stop.is_set():
                try:
                    reading = read_switches(self._pins, self._settings)
                except GpioFault as error:
                    self._refresh(error)
                else:
                    if any(reading) or any(steady) or not self._is_at_rest:
                        steady = steady.debounced(before, reading)
                        self._act_on(steady)
                    before = reading
                time.sleep(POLL_S)
        finally:
            with self._guard:
                self._stop.set()  # with nobody left to drop the relay, nothing may raise it
                self.fault = "The door's thread has stopped. Restart the unit."
                self._drive(set())

    def _poll_passages(self, pin: int) -> None:
        while not self._stop.is_set():
            try:
                # A spike on the wire is gone by the second reading, and no wait is needed in which to miss a passage.
                is_closed = not self._pins.is_high(pin) and not self._pins.is_high(pin)
            except GpioFault as error:
                self._passage_fault = error
            else:
                self._passage_fault = None
                if self._contact.watch(is_closed, self._clock()):
                    self._report(PASSED)
            time.sleep(PASSAGE_POLL_S)

    def _act_on(self, switches: Switches) -> None:
        with self._guard:
            events = self._lock.watch(switches, self._clock())
            self._refresh()
        for event in events:
            self._report(event)

    def _refresh(self, fault: GpioFault | None = None) -> None:
        with self._guard:
            if self._stop.is_set():
                return
            try:
                self._drive(self._wanted(self._clock()))
            except GpioFault as error:
                fault = error
            if fault := fault or self._passage_fault:
                self.fault = str(fault)
            else:
                self.fault = FIRE if self._lock.fire else STUCK if self._contact.is_stuck else None
            self._is_at_rest = not (self._high or self.fault or self._pulses) and self._lights.stay_dark(self._clock())

    def _wanted(self, now: float) -> set[int]:
        # With no word of passages, a pulse would let someone in whose ticket is never spent.
        is_pulse = self._pulses is not None and self._pulses.is_on(now) and not self._passage_fault
        released = self._lock.is_released(now) or is_pulse
        lit = self._lights.lit(now, alarm=self._lock.alarm is not None, released=released)
        high = {pin for letter, pin in self._lamps.items() if letter in lit}
        if released:
            high |= {self._settings.relay_pin} | ({self._settings.heartbeat_pin} - self._high)
        return high

    def _drive(self, high: set[int]) -> None:
        # The lamps go last, so that a failing one cannot get in the relay's way.
        for pin in (self._settings.relay_pin, self._settings.heartbeat_pin, *self._lamps.values()):
            if (pin in high) != (pin in self._high):
                self._pins.drive(pin, pin in high)
                self._high ^= {pin}
