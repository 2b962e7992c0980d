"""An access controller, one of whose readers the unit is."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from threading import Event
from typing import Literal

import osdp
from osdp import Capability, LEDColor, commands

from solegate.access.cards import Card
from solegate.door.osdp.keys import KeyFile
from solegate.door.osdp.line import LOG_LEVEL, Line
from solegate.door.reader import Health
from solegate.door.settings import ControllerSettings
from solegate.errors import SolegateError

PART = "controller"
FRESH_S = 1.0  # after this a card is never sent, since the door would open for whoever is there by then
HANDSHAKE_PACKETS = 3  # it asks who we are and what we can do, and then tries its key
CAPABILITIES = osdp.PDCapabilities(
    [(Capability.CardDataFormat, 1, 0), (Capability.LEDControl, 4, 1), (Capability.AudibleControl, 2, 1)]
)

Light = Literal["green", "red"]


class _CardLine(Line):
    """A line that holds back a stale card. The library would repeat a lost reply for up to 8 s, when asked again."""

    card_reply, fresh_until, last_written = b"", -math.inf, b""

    def write(self, buf: bytes) -> int:
        is_late = buf == self.card_reply and self._clock() > self.fresh_until
        self.last_written = buf
        if not is_late:
            self.card_reply = buf if buf == self.card_reply else b""
            super().write(buf)
        return len(buf)


class Controller:
    def __init__(
        self, settings: ControllerSettings, keys: KeyFile, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.is_polling = False  # and so a card would reach it
        self._settings, self._keys, self._clock = settings, keys, clock
        self._line = _CardLine(PART, settings, clock)
        self._cards: deque[tuple[Card, float]] = deque()  # each with the time until which it may be sent
        self._queued_until: float | None = None  # that time, for the one card that the library holds

    def report(self, card: Card) -> None:
        """Send a card at the next poll. Any thread may call this."""
        self._cards.append((card, self._clock() + FRESH_S))

    def serve(self, stop: Event) -> Iterator[Light | Health]:
        """Answer its polls until `stop` is set. Yield the lights by which it answers a card, and news of faults."""
        try:
            info = self._line.device_in_service(self._keys)
        except SolegateError as error:
            yield Health(str(error))
            return
        device = osdp.PeripheralDevice(info, CAPABILITIES, LOG_LEVEL, _refuse_new_settings, self._on_settled)
        since = self._clock()
        with closing(self._line):
            while not stop.is_set():
                was_polling = self.is_polling
                yield from self._turn(device, stop)
                if self.is_polling:
                    since = self._clock()
                    self._line.start_counting()
                    if not was_polling:
                        yield Health()
                elif self._line.is_overdue(since):
                    yield Health(self._why_it_fails(since))
                    since = self._clock()
            self.is_polling = False
            device.flush_events()

    def _turn(self, device: osdp.PeripheralDevice, stop: Event) -> Iterator[Light]:
        self._line.wait(stop)
        self._hand_over_cards(device)
        device.ctx.refresh()
        self._line.note_packets(device.get_metrics())
        is_up = device.is_sc_active() if self._settings.secure else device.is_online()
        self.is_polling = is_up and self._line.is_heard
        for command in iter(lambda: device.get_command(timeout=-1), None):
            if isinstance(command, commands.LED) and (light := _light_of(command)):
                yield light

    def _hand_over_cards(self, device: osdp.PeripheralDevice) -> None:
        """Give the library one card at a time, and take it back when it is no longer fresh."""
        now = self._clock()
        if self._queued_until is not None and now > self._queued_until:
            device.flush_events()
        while self._cards and self._queued_until is None:
            card, until = self._cards.popleft()
            kind = osdp.CardFormat.Unspecified if self._settings.format == "raw" else osdp.CardFormat.Wiegand
            if now <= until and device.submit_event(osdp.events.CardRead(format=kind, data=card.data, bits=card.bits)):
                self._queued_until = until

    def _on_settled(self, _card: osdp.Event, status: osdp.CompletionStatus) -> None:
        if status == osdp.CompletionStatus.Ok and self._queued_until is not None:
            self._line.card_reply, self._line.fresh_until = self._line.last_written, self._queued_until
        self._queued_until = None

    def _why_it_fails(self, since: float) -> str:
        """Name the likely cause. A controller may rest for minutes after a failure, so its last try still counts."""
        if not self._settings.secure:
            when_heard = f"does not poll this address. Check {PART}.address."
        elif self._line.packets < HANDSHAKE_PACKETS:
            when_heard = "has not begun a new session since this unit restarted. Wait for it, or have it try again."
        else:
            when_heard = (
                "polls, but has another key or no secure channel. "
                f"Turn on its secure channel, stop the unit, and run `solegate osdp key {PART}`."
            )
        return self._line.why_not_working(-math.inf if self._line.packets else since, "controller", when_heard)


def _refuse_new_settings(command: osdp.Command) -> None:
    """Refuse another key, address or speed, which the unit would forget when it restarts."""
    if isinstance(command, commands.Keyset | commands.Comset):
        raise osdp.NakError


def _light_of(command: commands.LED) -> Light | None:
    """Green is an opening. Red is a refusal only if it is for a moment, since many readers rest on red."""
    moment, lasting = command.temporary, command.permanent
    if moment and moment.control_code == osdp.TemporaryLEDControlCode.Set:
        return "green" if moment.on_color == LEDColor.Green else "red" if moment.on_color == LEDColor.Red else None
    return "green" if lasting and lasting.on_color == LEDColor.Green else None
