"""A running unit with the readers, the turnstile and the controller that a spa already has."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from solegate.config import Config
from solegate.door.osdp.keys import KeyFile
from solegate.door.settings import DoorSettings
from solegate.protocol import commands
from solegate_tools.client.local_socket import ask
from solegate_tools.doctor.devices import try_all
from solegate_tools.simulator.hardware.gpio import Header
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.site.local_site import wait_for
from tests.support.entrance import SOLEGATE, Entrance
from tests.support.gpio import attach
from tests.support.osdp_peers import CARD, GREEN, KEY, far_controller, far_reader
from tests.support.spa import ALWAYS, Spa

RELAY_PIN, PASSAGE_PIN = DoorSettings().relay_pin, 13


def events(entrance, kind):
    return [event for event in entrance.journal("type") if event["type"] == kind]


def faults(entrance):
    return {fault.part: fault.cause for fault in entrance.status().faults}


def test_an_rdm6300_and_a_turnstile(tmp_path):
    sections = '[door.turnstile]\npulse_s = 0.05\ngap_s = 0.05\nwait_s = 60\n[wristband]\npath = "reader"'
    entrance = Entrance(tmp_path, "serial", after=sections)
    header = entrance.header

    def turn():
        header.close_switch(PASSAGE_PIN)
        time.sleep(0.3)
        header.open_switch(PASSAGE_PIN)
        time.sleep(0.3)  # as a rotor rests

    def visits_used():
        return ask(entrance.config, commands.Guests()).guests[0].passes[0].visits_used

    with SerialDevice(tmp_path / "reader") as reader, entrance.bridge:
        with entrance.running() as unit:
            ask(entrance.config, commands.SetRules(rules={"time_zone": "Europe/Berlin"}))
            terms = ALWAYS | {"visits": 1, "companions": 1}
            ask(entrance.config, commands.AssignWristband(guest="Bo", wristband="7716049", add_pass=terms))
            wait_for("the reader to be read", reader.is_being_read)
            os.write(reader.fd, b"\x80\xf8\x00\x78" * 20 + b"\n")
            assert "9600 baud" in wait_for("the fault", lambda: faults(entrance).get("wristband"))
            reader.tap("0F0075BCD214")
            reader.tap("0F0075BCD117")
            wait_for("the pulse", lambda: header.pulses(RELAY_PIN) == 1 and header.is_low(RELAY_PIN))
            verdicts = [(each["reason"], each["wristband"]) for each in entrance.journal("decision")]
            assert verdicts == [("unknown_wristband", "0F0075BCD214"), ("wristband", None)]
            assert "wristband" not in faults(entrance)
            unit.kill()
        reader.unplug()
        reader.plug_in()
        with entrance.running():
            assert not visits_used()
            wait_for("the reader to be read", reader.is_being_read)
            reader.tap("0F0075BCD117")
            for pulses in (2, 3):
                wait_for("the pulse", lambda pulses=pulses: header.pulses(RELAY_PIN) == pulses)
                turn()
            turn()
            wait_for("the one too many", lambda: events(entrance, "unreleased_passage"))
            assert [event["detail"]["who"] for event in events(entrance, "entered")] == ["guest", "companion"]
            assert (visits_used(), header.pulses(RELAY_PIN)) == (1, 3)
            assert '""wristband"": ""0F0075BCD214""' in entrance.command("log")[1]


def test_the_exit_button_releases_a_turnstile_only_where_it_is_a_way_out(tmp_path, monkeypatch):
    header, button = Header(tmp_path), DoorSettings().exit_pin
    attach(header, monkeypatch)
    way_in, way_out = {"leaves": "outside", "enters": "spa"}, {"leaves": "spa", "enters": "outside"}
    with Spa(tmp_path, None) as spa:
        spa.start("door-2", mat=False)
        door = spa.start("door-1", mat=False, more="[door.turnstile]")
        wait_for("the other door", lambda: door.status.caught_up)
        for pulses, join in enumerate([way_in, way_out]):
            doors = {"door-1": join, "door-2": way_in}
            door.ask(commands.SetRules(rules={"time_zone": "Europe/Berlin", "zones": {"spa": {}}, "doors": doors}))
            header.close_switch(button)
            wait_for("the press", lambda pulses=pulses: len(door.events("exit_button")) > pulses)
            header.open_switch(button)
            assert header.pulses(RELAY_PIN) == pulses
            time.sleep(0.3)  # as a finger lets go


def test_a_tap_at_an_osdp_reader_reaches_a_controller_and_its_answer_comes_back(tmp_path):
    sections = '[door]\n[wristband]\npath = "reader"\nprotocol = "osdp"\n[controller]\npath = "controller"'
    entrance = Entrance(tmp_path, "serial", after=sections)
    KeyFile(tmp_path / "osdp.keys").add({"wristband": KEY, "controller": KEY})
    with far_reader(tmp_path / "reader") as reader, entrance.bridge, entrance.running():
        ask(entrance.config, commands.AssignWristband(guest="Bo", wristband="0F0075BCD117", add_pass=ALWAYS))
        with far_controller(tmp_path / "controller") as controller:
            assert reader.sc_wait(60) and controller.sc_wait(0, 60)
            wait_for("a card", lambda: reader.submit_event(CARD) and controller.get_event(0, 1) == CARD)
            controller.submit_command(0, GREEN)
            assert wait_for("the entry", lambda: events(entrance, "entered"))[0]["guest"] == "Bo"
            shown = wait_for("the light", lambda: getattr(reader.get_command(), "temporary", None))
            assert (shown.on_color.name, entrance.header.pulses(RELAY_PIN)) == ("Green", 0)
            assert [verdict["card"] for verdict in entrance.journal("decision")] == ["0007716049"]
        assert wait_for("the fault", lambda: faults(entrance).get("controller"))
        ask(entrance.config, commands.Erase(guest="Bo"))
        assert [verdict["card"] for verdict in entrance.journal("decision")] == [None]


def test_assign_takes_a_tap_and_doctor_hears_a_stopped_unit_s_reader(tmp_path):
    with Spa(tmp_path, None) as spa:
        with spa.unit("desk-mat", mat=False) as reception:
            wait_for("the reader to be read", reception.reader.is_being_read)
            command = [*SOLEGATE, "wristband", "assign", "Bo", "--tap", "--config", spa.file("desk")]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as assigning:
                assert assigning.stdout.readline() == "Tap the wristband at desk-mat.\n"
                reception.reader.tap("0F0075BCD117")
                assigning.communicate()
            assert [guest.guest for guest in reception.client.guests(wristband="7716049")] == ["Bo"]
        with SerialDevice(tmp_path / "other") as reader, ThreadPoolExecutor(1) as thread:
            finding = thread.submit(list, try_all(Config(site="spa", exit_reader={"path": reader.path})))
            wait_for("the reader to be read", reader.is_being_read)
            os.write(reader.fd, b"\x80\xf8\x00\x78" * 20 + b"\n")
            assert "correct exit_reader.baud" in finding.result()[0].text
