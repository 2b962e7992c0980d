"""Firmware logic, the real spidev or pyserial, a real `solegate run`, and a relay on the fake header."""

import signal

import pytest

from solegate.door.settings import DoorSettings
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate_tools.client.local_socket import ask
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.entrance import Entrance, mat_part

PINS = DoorSettings()
ANN, STRANGER = Walker(1), Walker(2)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_model(folder, {"mat": mat_part()})
    return f'model = "{folder}"'


def verdict_on(entrance, counts):
    before = len(entrance.journal("decision"))
    entrance.bridge.play(counts)
    [verdict] = wait_for("a verdict", lambda: entrance.journal("decision")[before:])
    return verdict


@pytest.mark.parametrize("link", ["spi", "serial"])
def test_a_guest_s_stride_pulses_the_relay_and_a_stranger_s_does_not(tmp_path, model, link):
    entrance = Entrance(tmp_path, link, model, "[door]\nopen_s = 0.3")
    header = entrance.header
    entrance.enrol("Ann", ANN)
    with entrance.bridge, entrance.running():
        assert verdict_on(entrance, entrance.doorway.walk(STRANGER))["decision"] != "accept"
        assert (header.pulses(PINS.relay_pin), header.is_low(PINS.relay_pin)) == (0, True)

        verdict = verdict_on(entrance, entrance.doorway.walk(ANN))
        assert (verdict["decision"], verdict["guest"]) == ("accept", "Ann")
        wait_for("the pulse to end", lambda: header.pulses(PINS.relay_pin) == 1 and header.is_low(PINS.relay_pin))
        assert entrance.status().source.items() >= {"link": link, "damaged_blocks": 0, "lost_scans": 0}.items()


@pytest.mark.parametrize("link", ["spi", "serial"])
def test_a_stride_across_a_lost_block_is_not_scored_and_a_power_cut_is_survived(tmp_path, model, link):
    entrance = Entrance(tmp_path, link, model, "[door]")
    bridge = entrance.bridge
    entrance.enrol("Ann", ANN)
    with bridge, entrance.running():
        counts = entrance.doorway.walk(ANN)
        bridge.play(counts[:1500])
        bridge.lose_a_block()
        verdict = verdict_on(entrance, counts[1500:])
        assert (verdict["decision"], verdict["reason"], verdict["score"]) == ("retry", "gap", None)
        assert entrance.header.pulses(PINS.relay_pin) == 0

        bridge.power_off()
        wait_for(
            "the fault",
            lambda: any("Check" in fault.cause and "damaged" not in fault.cause for fault in entrance.status().faults),
        )
        bridge.power_on("1.0.1+again")
        wait_for("the new firmware", lambda: entrance.status().source["firmware"] == "1.0.1+again")
        assert verdict_on(entrance, entrance.doorway.walk(ANN))["decision"] == "accept"


def test_a_wristband_alone_opens_for_longer_and_stopping_rests_the_relay(tmp_path):
    with SerialDevice(tmp_path / "reader") as reader:
        sections = f'[door]\nopen_s = 0.01\nlonger_open_s = 120\n[wristband]\npath = "{reader.path}"'
        entrance = Entrance(tmp_path, "serial", after=sections)
        header = entrance.header
        with entrance.bridge, entrance.running() as unit:
            ask(entrance.config, commands.AssignWristband(guest="Bo", wristband="04A1B2C3"))
            ask(entrance.config, commands.SetPass(guest="Bo", longer=True))
            wait_for("the reader to be read", reader.is_being_read)
            reader.tap("04:a1:b2:c3")
            wait_for("the heartbeat", lambda: header.pulses(PINS.heartbeat_pin) > 5)
            assert header.is_high(PINS.relay_pin)
            unit.send_signal(signal.SIGTERM)
            assert unit.wait() == 0
            assert not header.is_high(PINS.relay_pin)


def test_a_killed_unit_s_heartbeat_stops_and_the_next_start_rests_the_relay(tmp_path):
    entrance = Entrance(tmp_path, "spi", after="[door]\nopen_s = 60\nlonger_open_s = 60")
    header = entrance.header
    with entrance.bridge:
        with entrance.running() as unit:
            header.close_switch(PINS.exit_pin)
            wait_for("the exit button", lambda: "exit_button" in [event["type"] for event in entrance.journal("type")])
            header.open_switch(PINS.exit_pin)
            unit.kill()
        assert header.is_high(PINS.relay_pin)  # which is why the wiring also asks for the heartbeat
        beats = header.pulses(PINS.heartbeat_pin)
        with entrance.running():
            assert header.is_low(PINS.relay_pin)
            assert header.pulses(PINS.heartbeat_pin) == beats
