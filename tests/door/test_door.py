import sys
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from solegate.door.door import Door
from solegate.door.settings import DoorSettings
from solegate.gpio import GpioFault
from solegate_tools.simulator.hardware.gpio import Header
from solegate_tools.site.local_site import wait_for
from tests.support.gpio import attach

PINS = DoorSettings(contact_pin=13, fire_pin=19)


@pytest.fixture
def header(tmp_path, monkeypatch):
    header = Header(tmp_path)
    attach(header, monkeypatch)
    header.close_switch(PINS.contact_pin)
    header.close_switch(PINS.fire_pin)
    return header


@pytest.fixture
def rig(header):
    rig = SimpleNamespace(now=0.0, events=SimpleQueue())
    with Door(PINS, rig.events.put, lambda: rig.now) as rig.door:
        yield rig


def test_the_relay_goes_on_at_once_and_beats_until_its_time_is_up(header, rig):
    assert header.is_low(PINS.relay_pin)
    rig.door.unlock()
    assert header.is_high(PINS.relay_pin)
    wait_for("the heartbeat", lambda: header.pulses(PINS.heartbeat_pin) >= 3)
    rig.now = PINS.open_s
    wait_for("the relay to rest", lambda: header.is_low(PINS.relay_pin) and header.is_low(PINS.heartbeat_pin))
    assert header.pulses(PINS.relay_pin) == 1


def test_an_exception_leaves_the_relay_at_rest_and_nothing_raises_it_after(header):
    with pytest.raises(ZeroDivisionError), Door(PINS, print) as door:
        door.unlock()
        raise ZeroDivisionError
    door.unlock()
    assert (header.pulses(PINS.relay_pin), header.is_high(PINS.relay_pin)) == (1, False)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_relay_rests_if_the_thread_dies(header):
    with Door(PINS, lambda event: 1 / 0) as door:
        header.close_switch(PINS.exit_pin)
        wait_for("the fault", lambda: door.fault and header.is_low(PINS.relay_pin))
        door.unlock()
        assert (header.pulses(PINS.relay_pin), header.is_high(PINS.relay_pin)) == (1, False)


@pytest.mark.parametrize(
    ("action", "pin", "event", "releases"),
    [
        ("close_switch", PINS.exit_pin, "exit_button", True),
        ("close_switch", PINS.scan_pin, "scan_button", False),
        ("open_switch", PINS.contact_pin, "door_forced", False),
        ("open_switch", PINS.fire_pin, "fire", True),
    ],
)
def test_each_switch_is_reported(header, rig, action, pin, event, releases):
    rig.now = 5
    getattr(header, action)(pin)
    assert rig.events.get(timeout=60) == event
    assert header.is_high(PINS.relay_pin) == releases
    assert (rig.door.fault is not None) == (event == "fire")


def test_a_verdict_is_seen_and_heard_and_then_ends(header, rig):
    rig.door.signal("deny")
    lamps = (PINS.green_pin, PINS.amber_pin, PINS.red_pin, PINS.buzzer_pin)
    assert [header.is_high(pin) for pin in lamps] == [False, False, True, True]
    rig.now = 2
    wait_for("the lamps to go out", lambda: all(map(header.is_low, lamps)))


@pytest.mark.parametrize("pin", [PINS.green_pin, PINS.exit_pin])
def test_a_failing_pin_is_reported_and_does_not_hold_the_relay(header, rig, pin):
    rig.door.unlock()
    header.break_pin(pin)
    rig.now = 10
    wait_for("the fault", lambda: header.is_low(PINS.relay_pin) and f"GPIO {pin}" in (rig.door.fault or ""))
    header.break_pin(pin, broken=False)
    wait_for("the fault to clear", lambda: rig.door.fault is None)


def test_a_pin_that_is_taken_stops_the_start_and_frees_the_rest(header):
    header.break_pin(PINS.red_pin)
    with pytest.raises(GpioFault, match="GPIO 16: GPIO busy"), Door(PINS, print):
        pass
    assert not header.is_low(PINS.relay_pin) and header.pulses(PINS.relay_pin) == 0


def test_with_no_library_nothing_is_simulated(monkeypatch):
    monkeypatch.setitem(sys.modules, "RPi", None)
    with pytest.raises(GpioFault, match=r"install solegate\[pi\]"), Door(PINS, print):
        pass


def test_a_blink_that_begins_in_the_dark_is_shown_by_a_door_that_was_at_rest(header, rig):
    rig.now = 100.5
    rig.door.signal("idle")
    rig.door.signal("fault")
    assert header.is_low(PINS.red_pin)
    rig.now = 102
    wait_for("the blink", lambda: header.is_high(PINS.red_pin))
