"""Both of the unit's roles against libosdp's other role, over a pseudo-terminal."""

import time
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from types import SimpleNamespace

import osdp
import pytest
from typer.testing import CliRunner

from solegate.access.cards import card_for
from solegate.door.osdp.controller import Controller
from solegate.door.osdp.keys import KeyFile
from solegate.door.osdp.line import Line
from solegate.door.osdp.reader import OsdpReader
from solegate.door.reader import Health
from solegate.door.settings import ControllerSettings, OsdpSettings
from solegate.errors import SolegateError
from solegate_tools.cli.osdp import app
from solegate_tools.site.local_site import wait_for
from tests.support.osdp_peers import CARD, GREEN, KEY, OTHER_CARD, OTHER_KEY, RED, far_controller, far_reader

INSTALL_MODE = [osdp.LibFlag.InstallMode]


class Rig:
    """One role of the unit on a thread, with a clock that can leap."""

    def __init__(self, folder):
        self.path, self.keys = folder / "rs485", KeyFile(folder / "osdp.keys")
        self.keys.add({"wristband": KEY, "controller": KEY})
        self.leapt_s, self._news = 0, SimpleQueue()

    def clock(self):
        return time.monotonic() + self.leapt_s

    def next(self):
        return self._news.get(timeout=60)

    def until_it_works(self):
        wait_for("it to work", lambda: self.next() == Health())

    def fault(self):
        """Hurry to the next fault."""
        while self._news.empty():
            self.leapt_s += 0.2
            time.sleep(0.05)
        return self.next().fault

    @contextmanager
    def as_panel(self, **settings):
        reader = OsdpReader("wristband", OsdpSettings(path=self.path, **settings), self.keys, self.clock)
        with self._running(reader.read):
            yield reader

    @contextmanager
    def as_reader(self, **settings):
        controller = Controller(ControllerSettings(path=self.path, **settings), self.keys, self.clock)
        with self._running(controller.serve):
            yield controller

    @contextmanager
    def _running(self, read):
        stop = Event()
        thread = Thread(target=lambda: [self._news.put(each) for each in read(stop)])
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


def poll_a_while(peer, polls=16):
    """Wait for so many packets of the unit's, which is longer than a reader takes to settle."""
    peer.cable.heard = b""
    wait_for("polls", lambda: peer.cable.heard.count(b"\xff\x53") >= polls)


def test_a_panel_takes_taps_drives_the_light_and_drops_the_taps_of_a_pulled_cable(rig):
    with far_reader(rig.path) as far, rig.as_panel() as reader:
        rig.until_it_works()
        poll_a_while(far)
        far.submit_event(CARD)
        assert rig.next() == "0007716049"
        assert far.get_command().permanent.on_color == osdp.LEDColor.Black
        reader.signal("deny")
        assert (far.get_command().temporary.on_color, far.get_command().rep_count) == (osdp.LEDColor.Red, 1)

        far.cable.is_pulled = True
        assert "is silent. Check its power and its cable" in rig.fault()
        far.submit_event(CARD)
        reader.signal("accept")
        far.cable.is_pulled = False
        assert not any("key" in news.fault for news in iter(rig.next, Health()))
        poll_a_while(far)
        assert far.flush_events() == 0  # the reader did send it
        far.submit_event(OTHER_CARD)
        assert rig.next() == "0000065537"
        assert (far.get_command().temporary, far.get_command(-1)) == (None, None)


@pytest.mark.parametrize(("key", "flags"), [(OTHER_KEY, ()), (None, ()), (None, INSTALL_MODE)])
def test_a_panel_falls_back_neither_to_plain_text_nor_to_the_default_key(rig, key, flags):
    with far_reader(rig.path, key, flags) as far, rig.as_panel():
        far.submit_event(CARD)
        poll_a_while(far, 2)
        assert "has another key or no secure channel" in rig.fault()
        assert (far.flush_events(), far.get_command(-1)) == (1, None)


def test_a_panel_speaks_plain_text_if_told_to_and_finds_an_adapter_that_comes_late(rig):
    with rig.as_panel(secure=False):
        assert "Plug in the RS-485 adapter" in rig.fault()
        with far_reader(rig.path, None) as far:
            rig.until_it_works()
            poll_a_while(far)
            far.submit_event(osdp.events.CardRead(data=bytes.fromhex("04A1B2C3")))
            assert rig.next() == "04A1B2C3"


def test_a_reader_reports_cards_in_secret_hears_the_lights_and_keeps_its_key(rig):
    with far_controller(rig.path) as far, rig.as_reader() as controller:
        rig.until_it_works()
        for number in ("0F0075BCD117", "65537"):
            controller.report(card_for(number, "wiegand26"))
        assert [far.get_event(0, 60), far.get_event(0, 60)] == [CARD, OTHER_CARD]
        assert CARD.data not in far.cable.heard
        resting_red = osdp.commands.PermanentLEDParams(on_color=osdp.LEDColor.Red, on_count=1)
        settled = SimpleQueue()
        far.set_command_completion_handler(lambda _address, _command, status: settled.put(status.name))
        for command in (osdp.commands.LED(permanent=resting_red), GREEN, RED, osdp.commands.Keyset(data=OTHER_KEY)):
            far.submit_command(0, command)
        assert [rig.next(), rig.next()] == ["green", "red"]
        assert [settled.get(timeout=60) for _ in range(4)] == ["Ok", "Ok", "Ok", "Failed"]


@pytest.mark.parametrize("lost", ["the poll", "the reply"])
def test_a_card_does_not_reach_the_controller_once_a_cable_is_back(rig, lost):
    with far_controller(rig.path) as far, rig.as_reader() as controller:
        rig.until_it_works()
        poll_a_while(far, 3)
        with far.lock:  # between two polls, so that the next is the one that fails
            while far.get_metrics(0).packets_received == 0:
                far.ctx.refresh()
            far.cable.is_pulled, far.cable.is_deaf = lost == "the poll", lost == "the reply"
            controller.report(card_for("7716049", "wiegand26"))
            far.cable.heard = b""
        if lost == "the reply":
            wait_for("the card to be sent", lambda: far.cable.heard)
        else:
            assert "is silent" in rig.fault()
            assert not controller.is_polling
        rig.leapt_s += 1
        far.cable.is_pulled = far.cable.is_deaf = False

        def report_another():
            controller.report(card_for("65537", "wiegand26"))
            return far.get_event(0, 0.3)

        assert wait_for("the next card", report_another) == OTHER_CARD


@pytest.mark.parametrize("key", [OTHER_KEY, None])
def test_a_reader_gives_no_card_to_a_controller_with_another_key_or_none(rig, key):
    with far_controller(rig.path, key) as far, rig.as_reader() as controller:
        poll_a_while(far, 3)
        controller.report(card_for("7716049", "wiegand26"))
        assert "has another key or no secure channel" in rig.fault()
        assert (controller.is_polling, far.get_event(0, -1)) == (False, None)
        far.cable.is_pulled = True  # as when it rests before its next try
        assert ["has another key" in rig.fault() for _ in range(2)] == [True, True]


def test_the_key_is_not_blamed_when_a_controller_keeps_the_session_from_before_a_restart(rig):
    with far_controller(rig.path) as far:
        with rig.as_reader():
            rig.until_it_works()
            poll_a_while(far, 2)
        far.cable.heard = b""
        with rig.as_reader():
            wait_for("a reply", lambda: far.cable.heard)
            assert "has not begun a new session" in rig.fault()


def test_a_cable_that_has_just_come_back_gets_its_full_time_to_connect(rig):
    now = 0
    line = Line("wristband", OsdpSettings(path=rig.path), lambda: now)
    overdue = []
    for now in (2.9, 3.1, 6):
        line.note_packets(SimpleNamespace(packets_received=1))
        overdue.append((now, line.is_overdue(since=0)))
    assert overdue == [(2.9, False), (3.1, False), (6, True)]


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ("", 0o600, "run `solegate osdp key wristband`"),
        (f'wristband = "{KEY.hex()}"', 0o644, "Anyone can read it"),
        ('wristband = "303132333435363738393A3B3C3D3E3F"', 0o600, "everyone knows"),
        ('wristband = "1234"', 0o600, "32 hex digits"),
        ("wristband", 0o600, "is damaged"),
    ],
)
def test_a_key_that_is_no_secret_is_a_fault(rig, text, mode, cause):
    rig.keys.path.write_text(text)
    rig.keys.path.chmod(mode)
    with rig.as_panel():
        assert cause in rig.next().fault


def set_key(rig, section, *options, typed=None):
    protocol = 'protocol = "osdp"' * (section != "controller")
    (settings := rig.path.with_name("unit.toml")).write_text(f'site = "a"\n[{section}]\npath = "rs485"\n{protocol}')
    arguments = ["key", section, "--config", str(settings), *options]
    return CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False).output


def test_a_new_reader_is_given_a_fresh_key(rig):
    rig.keys.path.unlink()
    with far_reader(rig.path, None, INSTALL_MODE) as far:
        printed = set_key(rig, "wristband")
        key = far.get_command().data
        assert (rig.keys.read(), rig.keys.path.stat().st_mode & 0o777) == ({"wristband": key}, 0o600)
        assert key.hex() not in printed
        with rig.as_panel():
            rig.until_it_works()


def test_a_reader_s_own_key_is_kept_only_if_it_is_right(rig):
    with far_reader(rig.path, OTHER_KEY):
        with pytest.raises(SolegateError, match="neither this key nor the default"):
            set_key(rig, "wristband", "--enter", typed="ab" * 16)
        assert rig.keys.require("wristband") == KEY
        set_key(rig, "wristband", "--enter", typed=OTHER_KEY.hex())
        assert rig.keys.read() == {"wristband": OTHER_KEY, "controller": KEY}


def test_a_controller_is_shown_the_key_or_sets_its_own(rig):
    assert KEY.hex() in set_key(rig, "controller")
    with far_controller(rig.path, OTHER_KEY, [osdp.LibFlag.IgnoreUnsolicited]):
        set_key(rig, "controller", "--link")
    assert rig.keys.require("controller") == OTHER_KEY
