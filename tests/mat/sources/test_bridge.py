"""The sources' own faults. tests/test_entrance.py has them at work in a unit."""

import os
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import islice
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.stream import Block, Gap
from solegate_tools.simulator.hardware.bridge import VirtualBridge
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.site.local_site import wait_for

RAMP = np.arange(4000, dtype=np.int16)[:, None] + np.full(176, -2000, np.int16)


@pytest.fixture
def bridge(tmp_path):
    with VirtualBridge(tmp_path, "serial", RAMP) as bridge:
        yield bridge


def read(path, source="serial"):
    return open_source(MatSettings(source=source, path=path)).read(Event())


def next_of(kind, items):
    return next(item for item in items if isinstance(item, kind))


def test_samples_follow_on_and_come_back_after_a_replug(bridge):
    items = read(bridge.usb.path)
    counts = np.concatenate([next_of(Block, items).counts for _ in range(8)])
    assert (np.diff(counts, axis=0) % len(RAMP) == 1).all()

    bridge.power_off()
    assert "Check the bridge's USB cable" in next_of(Gap, items).cause
    bridge.power_on()
    while isinstance(item := next(items), Gap):
        last_gap = item
    assert "restarted" in last_gap.cause


def test_a_bridge_that_is_read_seldom_is_read_at_once_when_it_is_hurried(bridge):
    source = open_source(MatSettings(source="serial", path=bridge.usb.path))
    items = source.read(Event())
    before = next_of(Block, items)
    source.fetch_every(3600)
    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(next, items)
        assert not wait([following], timeout=0.1).done
        source.fetch_every(0.003)
        assert (following.result(10).counts[0, 0] - before.counts[-1, 0]) % len(RAMP) == 1


def test_a_second_reader_is_refused_and_takes_nothing(bridge):
    first = read(bridge.usb.path)
    before = next_of(Block, first)
    assert "Another program is reading it" in next(read(bridge.usb.path)).cause
    assert (next(first).counts[0, 0] - before.counts[-1, 0]) % len(RAMP) == 1


@pytest.mark.parametrize(
    ("chatter", "cure"),
    [(b"", "Check its power"), (b"\xaa" * 3000, "is unreadable"), (b"SBLK\2" + bytes(3000), "from another release")],
    ids=["nothing", "noise", "newer format"],
)
def test_a_bridge_that_gives_no_samples_is_told_by_what_it_does_send(tmp_path, chatter, cure):
    def send():
        while not stop.wait(0.005):
            with suppress(BlockingIOError):
                os.write(usb.fd, chatter)

    stop = Event()
    with SerialDevice(tmp_path / "usb") as usb, ThreadPoolExecutor(1) as thread, ExitStack() as last:
        last.callback(stop.set)
        os.set_blocking(usb.fd, False)
        thread.submit(send)
        assert any(cure in gap.cause for gap in islice(read(usb.path), 10))


def test_a_path_that_is_no_spi_device_is_named(tmp_path):
    assert "is not an SPI device" in next(read(tmp_path / "spidev0.0", "spi")).cause


def test_what_waited_too_long_in_the_bridge_is_dropped(bridge, monkeypatch):
    items = read(bridge.usb.path)
    next_of(Block, items)
    wait_for("the port to fill", lambda: bridge.board.waiting)
    monotonic = time.monotonic
    monkeypatch.setattr("solegate.mat.sources.bridge.time", SimpleNamespace(monotonic=lambda: monotonic() + 60))
    assert isinstance(next(items), Gap)


@pytest.mark.parametrize("geometry", [Geometry(rate_hz=800), Geometry(columns=10)])
def test_a_geometry_that_the_bridge_cannot_scan_is_refused(geometry):
    with pytest.raises(SolegateError, match="the bridge scans up to 176 at 1600 Hz"):
        open_source(MatSettings(source="spi", geometry=geometry))
