"""The `spi` and `serial` sources: fetch what the bridge has, as often as it is wanted, and never give up on it."""

import math
import time
from collections.abc import Generator, Iterator
from threading import Event

from solegate.errors import SolegateError
from solegate.kernel.bridge import BLOCK_BYTES, BLOCK_S, BLOCKS_HELD, CHANNELS, SCAN_HZ, gather
from solegate.mat.bridge.decoder import Decoder
from solegate.mat.bridge.links import Link, device_of, open_spi, open_usb
from solegate.mat.settings import MatSettings
from solegate.mat.stream import Block, Gap

BATCH_S = 0.025  # until `fetch_every` says otherwise
SILENCE_S = 1.0
REOPEN_S = 0.25
OLDEST_SAMPLES_S = 2.0  # samples that have waited this long in the bridge must not open a door
CATCH_UP = 1.15  # ask for a little more than can be there; SPI makes it up with zeros


class Bridge:
    def __init__(self, settings: MatSettings) -> None:
        geometry = settings.geometry
        if geometry.channels > CHANNELS or geometry.rate_hz != SCAN_HZ:
            raise SolegateError(
                f"mat.geometry asks for {geometry.channels} channels at {geometry.rate_hz} Hz, but the bridge scans "
                f"up to {CHANNELS} at {SCAN_HZ} Hz. Correct the geometry."
            )
        self._settings = settings
        self._decoder = Decoder(geometry.channels)
        self._told_at = 0.0  # the time up to which samples or gaps have been handed on
        self._period_s, self._hurried = BATCH_S, Event()

    def read(self, stop: Event) -> Generator[Block | Gap, None, None]:
        open_link = open_spi if self._settings.source == "spi" else open_usb
        self._told_at, cause = time.monotonic(), ""
        while not stop.is_set():
            try:
                with open_link(self._settings) as link:
                    yield from self._follow(link, stop)
            except SolegateError as error:
                if str(error) != cause or time.monotonic() - self._told_at >= SILENCE_S:
                    yield self._silence(cause := str(error))
                stop.wait(REOPEN_S)

    def health(self) -> dict[str, str | int]:
        return {"link": self._settings.source} | self._decoder.health()

    def fetch_every(self, period_s: float) -> None:
        is_sooner, self._period_s = period_s < self._period_s, period_s
        if is_sooner:
            self._hurried.set()

    def _follow(self, link: Link, stop: Event) -> Iterator[Block | Gap]:
        began_at = ended_at = -math.inf  # the last fetch
        while not stop.is_set():
            now, data = time.monotonic(), b""
            if link.is_ready():
                is_stale = now - began_at > OLDEST_SAMPLES_S
                due = 0 if is_stale else _blocks_in(now - ended_at) * BLOCK_BYTES
                data = gather(link.fd, due, round((_blocks_in(now - began_at) + 1) * CATCH_UP * BLOCK_BYTES))
                began_at, ended_at = now, time.monotonic()
                if is_stale:
                    self._decoder.framer.forget()
                    continue
            if items := self._decoder.feed(data, time.monotonic()):
                self._told_at = now
                yield from items
            elif now - self._told_at >= SILENCE_S:
                yield self._silence(self._why_silent(answers=bool(data)))
            if self._hurried.wait(now + self._period_s - time.monotonic()):
                self._hurried.clear()

    def _silence(self, cause: str) -> Gap:
        since, self._told_at = self._told_at, time.monotonic()
        return self._decoder.silence(cause, self._told_at - since)

    def _why_silent(self, answers: bool) -> str:
        if not answers:
            cure = "Check its power"
            if self._settings.source == "spi":
                cure += " and its ready wire"
            cure += ". If its light does not blink, run `solegate bridge flash`."
        elif self._decoder.framer.foreign:
            cure = "Its firmware is from another release: run `solegate bridge flash`."
        else:
            cure = "What it sends is unreadable: check its wires, or lower mat.bridge.spi_hz."
        return f"No samples from the bridge on {device_of(self._settings)}. {cure}"


def _blocks_in(seconds: float) -> int:
    return int(min(seconds / BLOCK_S, BLOCKS_HELD))
