"""The serial line under libosdp: a port that is opened again when it comes back, and what is heard on it."""

import logging
import math
import os
import select
from collections.abc import Callable
from contextlib import suppress
from threading import Event

import osdp
from serial import Serial

from solegate.door.osdp.keys import KeyFile
from solegate.door.reader import RETRY_S
from solegate.door.settings import OsdpSettings
from solegate.ports import explain, open_serial

TURN_S = 0.025  # the library wants a turn at least every 50 ms, and gets one at once when bytes arrive
SILENT_S = 1.5  # a panel repeats a packet after 1 s, so one may be lost
CONNECT_S = 3  # for the first exchanges and the handshake, which take half a second at 9600 baud
LOG_LEVEL = osdp.LogLevel.Error
_UNREAD_BYTES = 4096

# It would write to stderr at each failed poll. A fault says the same once, with the cure.
osdp.set_log_handler(lambda _address, _level, text, _file, _line: logging.getLogger("osdp").debug("%s", text))


class Line(osdp.Channel):
    """libosdp's serial port. No method raises, since C calls them. Call `wait` before each of the library's turns."""

    def __init__(self, part: str, settings: OsdpSettings, clock: Callable[[], float]) -> None:
        self._part, self._settings, self._clock = part, settings, clock
        self._port: Serial | None = None
        self._port_fault: str | None = None
        self._bytes_at = self._packet_at = self._first_packet_at = -math.inf
        self.packets = 0  # since `start_counting`

    def device(self, key: bytes | None, *flags: osdp.LibFlag) -> osdp.PDInfo:
        return osdp.PDInfo(self._settings.address, self, key, flags=list(flags), baud_rate=self._settings.baud)

    def device_in_service(self, keys: KeyFile) -> osdp.PDInfo:
        """The device as the settings have it. Without `EnforceSecure`, the library would fall back to plain text."""
        if self._settings.secure:
            return self.device(keys.require(self._part), osdp.LibFlag.EnforceSecure)
        return self.device(None)

    @property
    def is_heard(self) -> bool:
        """Whether packets arrive. The library itself takes 8 s to notice that they do not."""
        return self._port is not None and self._clock() - self._packet_at < SILENT_S

    def note_packets(self, metrics: osdp.Metrics | None) -> None:
        """Take the library's counters, which begin again whenever they are read."""
        if metrics and metrics.packets_received:
            self._packet_at = self._clock()
            if not self.packets:
                self._first_packet_at = self._packet_at
            self.packets += metrics.packets_received

    def start_counting(self) -> None:
        self.packets = 0

    def is_overdue(self, since: float) -> bool:
        """Whether the other end has had time to connect. One whose cable has just come back gets that time in full."""
        return self._clock() > max(since, self._first_packet_at) + CONNECT_S

    def why_not_working(self, since: float, peer: str, when_heard: str) -> str:
        """Name the likely cause from what has arrived since that time."""
        part, settings = self._part, self._settings
        if self._port_fault:
            return self._port_fault
        if self._packet_at > since:
            return f"The {peer} on {settings.path} {when_heard}"
        if self._bytes_at > since:
            return (
                f"{settings.path} gives bytes that are no OSDP for address {settings.address}. "
                f"Check {part}.baud and {part}.address, and try A and B the other way round."
            )
        return (
            f"The {peer} on {settings.path} is silent. Check its power and its cable, "
            f"and that it is set to address {settings.address} and {settings.baud} baud."
        )

    def wait(self, stop: Event) -> None:
        """Wait for bytes, or for the next turn."""
        try:
            self._port = self._port or open_serial(self._settings.path, self._settings.baud)
            self._port_fault = None
            select.select([self._port], [], [], TURN_S)
        except OSError as error:
            self._lose(error)
            stop.wait(RETRY_S)

    def read(self, max_bytes: int) -> bytes:
        try:
            received = self._port.read(max_bytes) if self._port else b""
        except OSError as error:
            self._lose(error)
            return b""
        if received:
            self._bytes_at = self._clock()
        return received

    def write(self, buf: bytes) -> int:
        """Send it now or never. A packet that waited for the port would arrive late."""
        if self._port:
            with suppress(OSError):  # the next read finds a port that has gone
                os.write(self._port.fileno(), buf)
        return len(buf)

    def flush(self) -> None:
        self.read(_UNREAD_BYTES)

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port = None

    def _lose(self, error: OSError) -> None:
        self._port_fault = explain(
            self._settings.path, error, f"Plug in the RS-485 adapter, or correct {self._part}.path."
        )
        self.close()
