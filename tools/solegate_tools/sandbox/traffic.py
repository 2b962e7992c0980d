"""A day's guests, coming and going: in the spa's past as it is made, and later on request."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread

from solegate.errors import SolegateError
from solegate.site_time import SiteTime
from solegate_tools.sandbox.guests import sandbox_rules, welcome
from solegate_tools.sandbox.people import Person, day_guest
from solegate_tools.sandbox.spa import RECEPTION, Spa
from solegate_tools.sandbox.stage import Stage
from solegate_tools.simulator.traffic import Move, plan_day

PAST_VISITS, LIVE_VISITS = 18, 60
OPENS_AFTER_S = 5 * 3600  # the start of the site's day, which is closing time
OPEN_SO_FAR_S = 6 * 3600
PAUSE_S = 1.5  # between two moves, so that one can read along
_DOORS = {"enter": "entrance", "enter_sauna": "sauna", "leave_sauna": "sauna", "leave": "exit"}


class Day:
    """The moves of a day's plan, each made by a new invented guest."""

    def __init__(self, spa: Spa, stage: Stage, visits: int) -> None:
        self._spa, self._stage = spa, stage
        self._first = _free_number(spa)
        self.moves = plan_day(visits, seed=self._first)[1]
        self._numbers: dict[int, int] = {}  # for each visitor who has arrived

    def make(self, move: Move) -> None:
        visitor, door = move.visitor, _DOORS[move.what]
        if visitor.number not in self._numbers:
            number = self._numbers[visitor.number] = self._first + len(self._numbers)
            welcome(self._spa, day_guest(number), _customer(number), visitor.tickets, visitor.is_enrolled)
        person = day_guest(self._numbers[visitor.number])
        if move.what.startswith("leave"):
            self._stage.act("leave", person, door, hurried=True)
        elif not any(
            self._try(how, person, door) for how in (("walk", "walk", "tap") if visitor.is_enrolled else ("tap",))
        ):
            return
        for follower in range(move.followers):
            self._stage.follow(Person(f"Companion {follower} of {person.name}"), door)

    def _try(self, action: str, person: Person, door: str) -> bool:
        return any(each.get("decision") == "accept" for each in self._stage.act(action, person, door, hurried=True))


def past_begins_s() -> tuple[float, float]:
    """When the doors opened yesterday, and today."""
    site_time, now_s = SiteTime.of(sandbox_rules()), time.time()
    yesterday_s, today_s = site_time.bounds_s(site_time.day_of(now_s) - timedelta(1))
    return yesterday_s + OPENS_AFTER_S, max(today_s, now_s - OPEN_SO_FAR_S)


def play_past(spa: Spa, stage: Stage) -> None:
    """Live through yesterday, and today so far, by moving the units' clocks on."""
    for opened_s in past_begins_s():
        day = Day(spa, stage, PAST_VISITS)
        for move in _before_now(day.moves, opened_s):
            spa.behind_s = min(spa.behind_s, time.time() - opened_s - move.after_s)
            day.make(move)


class Traffic:
    def __init__(self, spa: Spa, stage: Stage) -> None:
        self._spa, self._stage, self._stop = spa, stage, Event()
        self._thread: Thread | None = None

    @property
    def is_flowing(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self) -> None:
        if not self.is_flowing:
            self._stop.clear()
            day = Day(self._spa, self._stage, LIVE_VISITS)
            self._thread = Thread(target=self._flow, args=(day,), name="traffic", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _flow(self, day: Day) -> None:
        for move in day.moves:
            with suppress(SolegateError):  # someone has taken that unit away, or changed the tickets
                day.make(move)
            if self._stop.wait(PAUSE_S):
                return


def _before_now(moves: list[Move], opened_s: float) -> Iterator[Move]:
    return (move for move in moves if opened_s + move.after_s < time.time())


def _customer(number: int) -> str:
    return f"D-{number:04}"


def _free_number(spa: Spa) -> int:
    """The number after that of the last day guest."""
    guests = spa.unit(RECEPTION).client.guests()
    numbers = (guest.customer[2:] for guest in guests if guest.customer and guest.customer.startswith("D-"))
    return max((int(number) + 1 for number in numbers if number.isdecimal()), default=1)
