"""Readers, OSDP and the doctor, on a sealed unit in the sandbox as it is shipped. The devices are qemu's."""

import hashlib
import json
import os
import select
from contextlib import contextmanager, suppress
from threading import Event, Thread

import pytest

from tests.support.arm64 import REPOSITORY
from tests.support.deliveries import build_release
from tests.support.osdp_peers import CARD, far_controller, far_reader
from tests.support.vm import ALLOW_FOR_EMULATION, WITH_NO_DEVICES

pytestmark = pytest.mark.vm

RDM6300_FRAME = b"\x020F0075BCD117\x03"  # of the tag on which 7716049 is printed
KEY = hashlib.sha256(b"in no library on the card").digest()[:16]
OVERRIDE = "/etc/systemd/system/solegate.service.d/test.conf"


@pytest.fixture(scope="module")
def stock():
    return lambda shelf, _folder, key, target: build_release("1", key, shelf, program=REPOSITORY, **target)


@pytest.fixture(scope="module")
def unit(vm):
    vm.run(ALLOW_FOR_EMULATION + WITH_NO_DEVICES)
    vm.start_broker()
    vm.run("bash /media/install --write-device-key /media/site/door-1.toml")
    vm.run("solegate wristband assign cleo 7716049 --until never")
    return vm


def restart_with(unit, sections):
    unit.run(
        f"{WITH_NO_DEVICES}; echo '{sections}' >>/etc/solegate/unit.toml; systemctl restart solegate; : >/run/heard"
    )


def await_open(unit, port):
    unit.wait_for(f"ls -l /proc/$(systemctl show --value -p MainPID solegate)/fd | grep -q {port}", timeout_s=120)
    unit.run("sleep 3")  # opening a port discards what it holds


def doctor(unit, options=""):
    lines = unit.attempt(f"solegate doctor --json {options}")[1].splitlines()
    return {each["part"]: (each["grade"], each["text"]) for each in map(json.loads, lines)}


@contextmanager
def joined(wire, path):
    """Pass bytes both ways between a port of the machine and a pseudo-terminal out here."""
    stop, port = Event(), os.open(path, os.O_RDWR | os.O_NOCTTY)
    other_end = {port: wire.fileno(), wire.fileno(): port}

    def carry():
        while not stop.is_set():
            for source in select.select(list(other_end), [], [], 0.1)[0]:
                with suppress(OSError):
                    os.write(other_end[source], os.read(source, 4096))

    (thread := Thread(target=carry)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        os.close(port)


def test_a_serial_reader_that_is_plugged_in_later(unit):
    restart_with(unit, '[wristband]\npath = "/dev/ttyUSB0"')
    with unit.plug_in_adapter("reader") as reader:
        await_open(unit, "ttyUSB0")
        reader.sendall(RDM6300_FRAME)
        unit.wait_for("""grep '"accept"' /run/heard | grep -q cleo""", timeout_s=120)
    unit.wait_for("[ ! -e /dev/ttyUSB0 ]", timeout_s=60)


def test_a_tap_on_an_osdp_reader_reaches_a_controller_on_the_uart_under_sealed_keys(unit, tmp_path):
    keys = f'wristband = "{KEY.hex()}"\ncontroller = "{KEY.hex()}"'
    unit.run(f"echo '{keys}' | install --mode=0600 /dev/stdin /etc/solegate/osdp.keys")
    with unit.plug_in_adapter("rs485") as usb, far_reader(tmp_path / "a", KEY) as reader, joined(usb, tmp_path / "a"):
        restart_with(unit, '[wristband]\npath = "/dev/ttyUSB0"\nprotocol = "osdp"\n[controller]\npath = "/dev/ttyS0"')
        await_open(unit, "ttyS0")
        with unit.wire_uart() as uart, far_controller(tmp_path / "b", KEY) as controller, joined(uart, tmp_path / "b"):
            assert reader.sc_wait(120) and controller.sc_wait(0, 120)
            unit.run("sleep 3")  # a card in the first moments of a session is taken for a stale one
            reader.submit_event(CARD)
            assert controller.get_event(0, 60) == CARD
    unit.wait_for("""grep '"accept"' /run/heard | grep cleo | grep -q 7716049""", timeout_s=120)
    unit.run("[ -L /etc/solegate/osdp.keys -a -s /etc/solegate/osdp.keys.sealed ]; sync")
    assert unit.on_the_card([KEY.hex().encode(), b"solegate-sealed-1"]) == [b"solegate-sealed-1"]


def test_the_doctor_judges_a_stopped_unit_by_what_its_sandbox_allows(unit):
    restart_with(unit, '[wristband]\npath = "/dev/ttyS0"')
    unit.run("systemctl stop solegate")
    found = doctor(unit)
    assert [found[part][0] for part in ("secrets", "store", "wristband", "broker")] == ["ok"] * 4
    unit.run(f"printf '[Service]\\nDeviceAllow=\\n' >{OVERRIDE}; systemctl daemon-reload; stty -F /dev/ttyS0")
    assert "sandbox forbids it" in doctor(unit)["wristband"][1]  # although root has just opened it
    unit.run(f"rm {OVERRIDE}; systemctl daemon-reload")


def test_a_desk_gets_the_doctor_and_why_the_last_run_died(unit):
    restart_with(unit, "")
    unit.run("systemctl kill --signal=STOP solegate")
    unit.wait_for("grep -A1 'It hung' /var/lib/solegate/unit.log | grep -q 'is ready'", timeout_s=180)
    at_a_desk = "--config /media/site/desk.toml"
    assert doctor(unit, at_a_desk)["secrets"] == ("ok", "sealed to this Pi")
    log = unit.run(f"solegate doctor --logs {at_a_desk}")
    assert "It hung, and systemd ended it." in log and "Fatal Python error: Aborted" in log
    assert "cleo" not in log and "7716049" not in log
