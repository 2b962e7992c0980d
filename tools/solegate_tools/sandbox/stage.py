"""Making an invented person walk, tap or scan, and saying what the unit made of it."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any

from solegate.door.reader import REPEAT_S
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.messages import GuestInfo
from solegate_tools.sandbox.people import Person
from solegate_tools.sandbox.spa import RECEPTION, UNITS, RunningUnit, Spa
from solegate_tools.site.local_site import wait_for

BETWEEN_S = 11  # on the door's time, so that each person has an attempt and an opening of their own
ENROLMENT_WALKS = 5
TAP_S = 0.5  # for a tap that is a claim, and so leaves no trace
Message = dict[str, Any]


class Stage:
    def __init__(self, spa: Spa, hurried: bool = False) -> None:
        """If `hurried`, a walk takes no real time."""
        self._spa, self.hurried = spa, hurried
        self._locks = {name: Lock() for name in UNITS}
        self._last: dict[str, tuple[Person, float]] = {}  # who was last at each door, and when they were done
        self._last_tap: dict[object, tuple[str, float]] = {}
        self._actions: dict[str, Callable[[RunningUnit, Person, bool], None]] = {
            "walk": self._walk,
            "tap": self._tap,
            "scan": self._scan,
            "leave": self._leave,
        }

    def act(self, action: str, person: Person, at: str, hurried: bool = False) -> list[Message]:
        """Have a person do something, and return what the unit's journal has gained."""
        unit = self._spa.unit(at)
        if action not in self._actions:
            raise SolegateError(f"Nobody can {action!a} here. They can {', '.join(self._actions)}.")
        with self._locks[at]:
            before, done_at = self._last.get(at, (person, 0))
            if before != person and (rest_s := done_at + BETWEEN_S - time.monotonic()) > 0:
                unit.mat.play(lambda doorway: doorway.idle(rest_s), hurried=True)
            seq = _last_seq(unit)
            self._actions[action](unit, person, hurried or self.hurried)
            self._last[at] = person, time.monotonic()
            return _since(unit, seq)

    def follow(self, person: Person, at: str) -> None:
        """Have someone go through close behind the last person."""
        with self._locks[at]:
            _cross(self._spa.unit(at), person, hurried=True)

    def _walk(self, unit: RunningUnit, person: Person, hurried: bool) -> None:
        for number in range(ENROLMENT_WALKS if unit.client.unit == RECEPTION else 1):
            _cross(unit, person, hurried, backwards=number % 2 == 1)

    def _tap(self, unit: RunningUnit, person: Person, hurried: bool) -> None:
        answer = self._hold_to(unit, "wristband", person)
        if unit.client.unit != RECEPTION and not any(message.get("decision") == "deny" for message in answer):
            _cross(unit, person, hurried)

    def _leave(self, unit: RunningUnit, person: Person, hurried: bool) -> None:
        """Walk out. A guest whose feet the doors do not know taps first, as they are asked to."""
        reader = "wristband" if unit.client.unit == "exit" else "exit_reader"
        guest = _guest(unit, person)
        if guest and guest.wristband and not guest.strides and reader in unit.readers:
            self._hold_to(unit, reader, person)
        _cross(unit, person, hurried, backwards=reader == "exit_reader")

    def _scan(self, unit: RunningUnit, person: Person, _hurried: bool) -> None:
        seq, is_door = _last_seq(unit), unit.client.unit != RECEPTION
        if is_door:
            unit.client.ask(commands.Scan())
        if not unit.scanner.is_scanning.wait(2):
            if is_door:  # a way out opens without a scan
                return
            raise SolegateError("Reception's scanner is not scanning. Open a guest, and choose “Scan their soles”.")
        unit.scanner.put_down(person.soles())
        if is_door:
            _await_verdict(unit, seq, 30)

    def _hold_to(self, unit: RunningUnit, reader: str, person: Person) -> list[Message]:
        guest, seq = _guest(unit, person), _last_seq(unit)
        wristband = (guest and guest.wristband) or person.wristband
        last, tapped_at = self._last_tap.get(unit.readers[reader], ("", 0))
        if last == wristband:  # a reader takes a quick repeat for one long tap
            time.sleep(max(0, tapped_at + 1.2 * REPEAT_S - time.monotonic()))
        unit.readers[reader].tap(wristband)
        may_be_a_claim = guest and (guest.strides or guest.scans)
        answer = [] if unit.client.unit == RECEPTION else _await_verdict(unit, seq, TAP_S if may_be_a_claim else 10)
        self._last_tap[unit.readers[reader]] = wristband, time.monotonic()
        return answer


def _cross(unit: RunningUnit, person: Person, hurried: bool, backwards: bool = False) -> None:
    unit.mat.play(lambda doorway: doorway.walk(person.walker, leaving=backwards), hurried)


def _guest(unit: RunningUnit, person: Person) -> GuestInfo | None:
    return max(unit.client.guests(guest=person.name), key=lambda guest: bool(guest.wristband), default=None)


def _last_seq(unit: RunningUnit) -> int:
    return unit.client.ask(commands.Status()).last_seq


def _since(unit: RunningUnit, seq: int) -> list[Message]:
    return unit.client.ask(commands.ReadJournal(from_seq=seq + 1)).messages


def _await_verdict(unit: RunningUnit, seq: int, seconds: float) -> list[Message]:
    with suppress(SolegateError):
        return wait_for("a verdict", lambda: [each for each in _since(unit, seq) if "decision" in each], seconds)
    return []
