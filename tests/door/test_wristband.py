import os
from queue import SimpleQueue
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from solegate.door.settings import WristbandSettings
from solegate.door.wristband import ReaderFault, read_taps
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.site.local_site import wait_for


@pytest.fixture
def rig(tmp_path):
    taps, stop = SimpleQueue(), Event()
    with SerialDevice(tmp_path / "reader") as reader:
        rig = SimpleNamespace(reader=reader, now=0, next=lambda: taps.get(timeout=60))
        rig.settings = WristbandSettings(path=reader.path)
        thread = Thread(target=lambda: [taps.put(tap) for tap in read_taps(rig.settings, stop, lambda: rig.now)])
        thread.start()
        wait_for("the port to be read", reader.is_being_read)
        yield rig
        stop.set()
    thread.join()


def test_numbers_are_read_as_readers_send_them_and_noise_is_not(rig):
    noise = b"\xff\xfe12345678\n12\n" + b"7" * 1000 + b"\nID=12345678\n"
    os.write(rig.reader.fd, b"0001234567\r\n\x02010FB3C421\x03" + noise + b"04 a1 b2 c3\r04:A1:B2:C4\n")
    assert [rig.next() for _ in range(4)] == ["0001234567", "010FB3C421", "04A1B2C3", "04A1B2C4"]


def test_a_wristband_that_is_held_there_taps_once(rig):
    for number in ("AAAA", "AAAA", "AAAA", "BBBB"):
        rig.reader.tap(number)
    assert [rig.next(), rig.next()] == ["AAAA", "BBBB"]
    rig.now = 2
    rig.reader.tap("BBBB")
    assert rig.next() == "BBBB"


def test_an_unplugged_reader_is_reported_and_found_again(rig):
    rig.reader.unplug()
    assert "Plug in the wristband reader" in rig.next().cause
    rig.reader.plug_in()
    wait_for("the port to be read", rig.reader.is_being_read)
    rig.reader.tap("CCCC")
    assert wait_for("a tap", lambda: not isinstance(tap := rig.next(), ReaderFault) and tap) == "CCCC"


def test_a_second_reader_of_the_port_is_refused(rig):
    assert "Another program is reading it" in next(read_taps(rig.settings, Event())).cause
