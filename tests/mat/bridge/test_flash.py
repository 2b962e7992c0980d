import pytest

from solegate.errors import SolegateError
from solegate.mat.bridge.flash import flash
from tests.support.bootloader import Bootloader, firmware_file
from tests.support.entrance import Entrance
from tests.support.gpio import attach


@pytest.fixture
def entrance(tmp_path, monkeypatch):
    entrance = Entrance(tmp_path, "serial")
    attach(entrance.header, monkeypatch)
    with entrance.bridge:
        yield entrance


def load(entrance, patience_s):
    return flash(firmware_file(entrance.path.parent, "2.0.0+new"), entrance.config.mat, lambda: None, patience_s)


def test_working_firmware_is_asked_over_usb(entrance):
    with Bootloader(entrance.bridge):
        assert load(entrance, 60) == "2.0.0+new"
    assert entrance.header.pulses(entrance.config.mat.bridge.run_pin) == 0


def test_a_blank_bridge_is_already_in_its_bootloader(entrance):
    bootloader = Bootloader(entrance.bridge)
    bootloader.enter()
    with bootloader:
        assert load(entrance, 60) == "2.0.0+new"


def test_hung_firmware_is_reset_by_the_pins(entrance):
    with Bootloader(entrance.bridge, hung=True):
        assert load(entrance, 2) == "2.0.0+new"


def test_firmware_that_does_not_take_is_an_error(entrance):
    with Bootloader(entrance.bridge, worn=True), pytest.raises(SolegateError, match=r"still runs 1\.0\.0\+host"):
        load(entrance, 60)


def test_with_no_bootloader_the_technician_is_told_of_the_button(entrance):
    with pytest.raises(SolegateError, match="hold its BOOTSEL button"):
        load(entrance, 0)


def test_nothing_is_written_when_two_boards_could_be_meant(entrance, tmp_path):
    drives = [tmp_path / "bootloader-1", tmp_path / "bootloader-2"]
    for drive in drives:
        drive.touch()
    with pytest.raises(SolegateError, match="Unplug all but the bridge"):
        load(entrance, 0)
    assert not any(drive.read_bytes() for drive in drives)
