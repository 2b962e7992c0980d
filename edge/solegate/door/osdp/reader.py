"""An OSDP reader, whose panel the unit is."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from threading import Event

import osdp

from solegate.access.cards import Card
from solegate.door.frames import NUMBER
from solegate.door.lights import STATES, Signal
from solegate.door.osdp.keys import KeyFile
from solegate.door.osdp.line import CONNECT_S, LOG_LEVEL, Line
from solegate.door.osdp.reader_lights import COMMANDS
from solegate.door.reader import Health, HeldTag
from solegate.door.settings import OsdpSettings
from solegate.errors import SolegateError

SETTLE_S = 0.5  # a reader keeps the cards of its time alone, and sends them at the first polls


class OsdpReader:
    def __init__(
        self, part: str, settings: OsdpSettings, keys: KeyFile, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._part, self._settings, self._keys, self._clock = part, settings, keys, clock
        self._line, self._held = Line(part, settings, clock), HeldTag()
        self._signals: deque[Signal] = deque(maxlen=8)
        self._state: Signal = "idle"

    def signal(self, signal: Signal) -> None:
        self._signals.append(signal)
        if signal in STATES:
            self._state = signal
        elif self._state == "busy":  # a verdict ends a scan
            self.signal("idle")

    def read(self, stop: Event) -> Iterator[str | Health]:
        try:
            panel = osdp.ControlPanel([self._line.device_in_service(self._keys)], LOG_LEVEL)
        except SolegateError as error:
            yield Health(str(error))
            return
        was_away = False  # and so its first try may fail on what is left of the last session
        with closing(self._line):
            while not stop.is_set():
                since = self._clock()
                self._line.start_counting()
                while not (self._works(panel) or self._clock() > since + CONNECT_S or stop.is_set()):
                    self._turn(panel, stop)
                if self._works(panel):
                    yield Health()
                    yield from self._take_taps(panel, stop)
                    was_away = True
                elif was_away and self._line.packets:
                    was_away = False
                elif not stop.is_set():
                    was_away = not self._line.packets
                    yield Health(self._line.why_not_working(since, "reader", self._why_it_refuses()))
                self._begin_again(panel)

    def _take_taps(self, panel: osdp.ControlPanel, stop: Event) -> Iterator[str | Health]:
        """Yield taps for as long as the reader answers. Whoever tapped before that has gone."""
        fresh_from, is_faulty = self._clock() + SETTLE_S, False
        self._signals.clear()
        self._signals.append(self._state)
        while self._works(panel) and not stop.is_set():
            while self._signals:
                for command in COMMANDS[self._signals.popleft()]:
                    panel.submit_command(self._settings.address, command)
            for card in self._turn(panel, stop):
                if (now := self._clock()) < fresh_from:
                    fresh_from = now + SETTLE_S
                    continue
                was_faulty, is_faulty = is_faulty, not NUMBER.fullmatch(card.number.encode())
                if is_faulty != was_faulty:
                    yield Health(self._no_number(card) if is_faulty else None)
                if not is_faulty and self._held.is_new(card.number, now):
                    yield card.number

    def _turn(self, panel: osdp.ControlPanel, stop: Event) -> list[Card]:
        """Give the library a turn, in place of its own thread, and return the cards that it got."""
        self._line.wait(stop)
        panel.ctx.refresh()
        self._line.note_packets(panel.get_metrics(self._settings.address))
        events = iter(lambda: panel.get_event(self._settings.address, timeout=-1), None)
        return [Card(each.data, each.bits or 0) for each in events if isinstance(each, osdp.events.CardRead)]

    def _works(self, panel: osdp.ControlPanel) -> bool:
        """Whether it answers. One that must be secure is never online in plain text."""
        return self._line.is_heard and panel.is_online(self._settings.address)

    def _begin_again(self, panel: osdp.ControlPanel) -> None:
        """Start a new session. Left alone, the library would wait five minutes before it tried."""
        address = self._settings.address
        panel.flush_commands(address)
        panel.disable_pd(address)
        panel.ctx.refresh()
        panel.enable_pd(address)

    def _why_it_refuses(self) -> str:
        if self._settings.secure:
            return (
                "answers, but has another key or no secure channel. "
                f"Reset it to its default key, stop the unit, and run `solegate osdp key {self._part}`."
            )
        return (
            f"answers, but takes no plain text. Remove {self._part}.secure, and run `solegate osdp key {self._part}`."
        )

    def _no_number(self, card: Card) -> str:
        return f"The reader on {self._settings.path} sends cards of {card.bits} bits. Set it to send 16 to 128."
