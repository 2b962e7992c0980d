import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from solegate.config import load_config
from solegate.door.settings import DoorSettings
from solegate.mat.recording import write_recording
from solegate.models.folder import write_model
from solegate.protocol.messages import Fault
from solegate.runtime.self_check import pins_after_a_crash, readers_on_the_console
from solegate.store.store import owning
from solegate_tools.doctor.examine import examine
from solegate_tools.doctor.report import report_on
from solegate_tools.doctor.sandboxed import sandbox_of
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.mat import train_mat
from tests.support.cohorts import solegate
from tests.support.entrance import Entrance

FIRE_PIN = 19
BARE = 'site = "spa"\nunit = "door"\n'


def lines(report, grade):
    return dict(re.findall(rf"^{grade} +(\w+(?: key)?) +(.*)$", report, re.MULTILINE))


def faults(path, settings=None):
    if settings:
        path.write_text(settings)
    return {finding.part: finding.text for finding in examine(path) if finding.grade == "FAULT"}


@pytest.fixture
def entrance(tmp_path):
    sections = f'[door]\nfire_pin = {FIRE_PIN}\n[wristband]\npath = "reader"'
    entrance = Entrance(tmp_path, "spi", after=sections)
    with entrance.bridge:
        yield entrance


def test_a_sound_unit_passes_stopped_and_running_and_its_door_stays_shut(entrance, tmp_path):
    entrance.header.close_switch(FIRE_PIN)
    with SerialDevice(tmp_path / "reader"):
        stopped = entrance.command("doctor")
        with entrance.running():
            running = entrance.command("doctor")
    for status, report in (stopped, running):
        assert status == 0, report
        assert lines(report, "ok").keys() >= {"settings", "store", "mat", "sensors", "door", "wristband"}
        assert "over spi, from firmware 1.0.0+host" in report
    assert entrance.header.pulses(DoorSettings().relay_pin) == 0


def test_every_faulty_device_of_a_stopped_unit_is_named(entrance):
    entrance.bridge.board.absent_adcs = 1 << 3
    status, report = entrance.command("doctor")
    found = lines(report, "FAULT")
    assert status == 1
    assert found.keys() == {"sensors", "door", "wristband"}
    assert "ADC 3 does not answer" in found["sensors"]
    assert "fire loop is open" in found["door"]
    assert entrance.header.pulses(DoorSettings().relay_pin) == 0


def test_a_running_unit_s_faults_are_passed_on(entrance):
    with entrance.running():
        entrance.bridge.power_off()
        wait_for("the fault", lambda: not entrance.status().working["mat"])
        found = lines(entrance.command("doctor")[1], "FAULT")
    assert "Check its power and its ready wire" in found["mat"]
    assert "Plug in the wristband reader" in found["wristband"]


def test_a_stuck_sensor_is_located(tmp_path):
    doorway = Doorway(0)
    doorway.break_sensor(100, "stuck")
    write_recording(tmp_path / "mat.wav", doorway.idle(2), doorway.geometry)
    found = faults(tmp_path / "unit.toml", f'{BARE}[mat]\nsource = "replay"\npath = "mat.wav"')
    assert "channel 100 (inner mat, column 1, row 1; ADC 6, input 4) is stuck" in found["sensors"]


def test_bad_settings_are_the_only_finding(tmp_path):
    assert "Did you mean model?" in faults(tmp_path / "unit.toml", f'{BARE}modle = "x"')["settings"]


def test_a_bad_model_and_a_bad_scanner_do_not_hide_a_lost_key(tmp_path):
    path = tmp_path / "unit.toml"
    assert faults(path, BARE) == {}
    solegate("wristband", "assign", "Ann", "ABCD", "--config", path)
    (tmp_path / "state/store.key").unlink()
    found = faults(path, f'{BARE}model = "nowhere"\n[scanner]\ndevice = "test:9"')
    assert found.keys() == {"model", "store", "scanner"}
    assert "store.key is missing" in found["store"]


def test_damage_deep_in_the_store_is_found(tmp_path):
    assert faults(tmp_path / "unit.toml", BARE) == {}
    with (tmp_path / "state/solegate.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert "is damaged" in faults(tmp_path / "unit.toml")["store"]


def test_a_simulated_model_at_a_real_mat_is_a_fault(tmp_path):
    doorway = Doorway(0)
    strides = {str(seed): [doorway.stride(Walker(seed)) for _ in range(5)] for seed in range(8)}
    write_model(tmp_path / "model", {"mat": train_mat(strides, "plda", simulated=True)})
    found = faults(tmp_path / "unit.toml", f'{BARE}model = "model"\n[mat]\nsource = "serial"\npath = "usb"')
    assert "simulated feet" in found["model"]
    assert "Check the bridge's USB cable" in found["mat"]


@pytest.mark.parametrize(("free_mb", "grade"), [(10, "FAULT"), (500, "note"), (5000, "ok")])
def test_a_filling_disk_is_noted_before_it_is_a_fault(tmp_path, monkeypatch, free_mb, grade):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * 10**6, total=10**10))
    (tmp_path / "unit.toml").write_text(BARE)
    assert [finding.grade for finding in examine(tmp_path / "unit.toml") if finding.part == "disk"] == [grade]


@pytest.mark.parametrize(
    ("rp1", "bcm2835", "findings"), [("Y", "Y", 1), ("N", "Y", 0), ("Y", "N", 0)], ids=["unset", "Pi 5", "Pi 4"]
)
def test_a_kernel_that_keeps_a_dead_process_s_outputs_is_a_fault(tmp_path, rp1, bcm2835, findings):
    for driver, flag in (("rp1", rp1), ("bcm2835", bcm2835)):
        (parameters := tmp_path / f"module/pinctrl_{driver}/parameters").mkdir(parents=True)
        (parameters / "persist_gpio_outputs").write_text(f"{flag}\n")
    assert len(list(pins_after_a_crash(tmp_path))) == findings


@pytest.mark.parametrize(("consoles", "findings"), [("ttyS0 tty1\n", 1), ("tty1\n", 0)])
def test_a_reader_on_the_system_s_console_is_a_fault(tmp_path, consoles, findings):
    (tmp_path / "class/tty/console").mkdir(parents=True)
    (tmp_path / "class/tty/console/active").write_text(consoles)
    (tmp_path / "serial0").symlink_to("/dev/ttyS0")
    (tmp_path / "unit.toml").write_text(f'{BARE}[wristband]\npath = "serial0"')
    assert len(list(readers_on_the_console(load_config(tmp_path / "unit.toml"), tmp_path))) == findings


def test_the_devices_of_a_unit_that_is_starting_are_left_alone(tmp_path):
    with owning(tmp_path / "state", wait_s=0):
        found = faults(tmp_path / "unit.toml", f'{BARE}[wristband]\npath = "absent"')
    assert found.keys() == {"unit"} and "starting" in found["unit"]


def test_the_doctor_s_sandbox_is_the_service_s_with_its_drop_ins():
    service = (Path(__file__).parents[3] / "systemd/solegate.service").read_text()
    sandbox = sandbox_of(f"{service}\n# override.conf\n[Service]\nDeviceAllow = \\\n  /dev/ttyS1 rw\nRestart=no\n")
    assert {"User=solegate", "DevicePolicy=closed", "SystemCallFilter=~@privileged"} <= set(sandbox)
    assert sandbox[-1] == "DeviceAllow=/dev/ttyS1 rw"
    assert not [line for line in sandbox if line.startswith(("Exec", "Restart", "Watchdog", "WantedBy", "Runtime"))]


def test_a_stopped_unit_s_broker_and_site_key_are_tried(spa):
    spa.start("door-1", model=None, mat=False)
    spa.desk("door-1")
    path = spa.settings("door-2", model=None, mat=False)
    assert faults(path).keys() == {"wristband"}
    spa.settings("door-2", model=None, mat=False, more=f'site_key = "{"0" * 64}"')
    assert "not that of door-1" in faults(path)["site key"]
    spa.stop_broker()
    assert faults(path).keys() == {"wristband", "broker"}


def test_an_old_unit_says_what_it_cannot_check_and_a_lost_clock_is_reported_once(spa):
    lost = {"faults": [Fault(part="clock", cause="Unknown.")], "warnings": ["The clock lies in the past."]}
    status = spa.start("door-1", model=None, mat=False).status
    status = status.model_copy(update={"protocol": 1, "clock_trusted": False} | lost)
    findings = list(report_on(SimpleNamespace(ask=lambda _: status)))
    assert [each.grade for each in findings if each.part == "clock"] == ["FAULT"]
    assert findings[-1].grade == "note" and "secrets" in findings[-1].text


def test_a_desk_hears_of_faults_and_of_absent_units(spa):
    with spa.unit("door-2", model=None, mat=False):
        spa.desk("door-2")
    door = spa.start("door-1", model=None, mat=False)
    spa.desk("door-1")
    door.reader.unplug()
    wait_for("the fault", lambda: "wristband" in door.faults)
    assert {finding.part for finding in examine(spa.file("desk"), "door-1") if finding.grade == "FAULT"} == {
        "wristband"
    }
    assert "There is none" in next(each.text for each in examine(spa.file("desk")) if each.part == "model")
    assert "door-2 is offline" in faults(spa.file("desk"))["unit"]
    assert [each.part for each in examine(spa.file("desk"), "door-2")] == ["unit"], "the broker is not to blame"
    found = {(each.unit, each.part) for each in examine(spa.file("desk")) if each.grade == "FAULT"}
    assert found == {("door-1", "wristband"), ("door-2", "unit")}
