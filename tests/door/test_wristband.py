import os
from queue import SimpleQueue
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from solegate.door.frames import Frames
from solegate.door.reader import Health
from solegate.door.settings import WristbandSettings
from solegate.door.tag_numbers import TagNumbers
from solegate.door.wristband import SerialReader
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.site.local_site import wait_for

TAG, FRAME, DAMAGED = "0F0075BCD117", b"\x020F0075BCD117\x03", b"\x020F0075BCD017\x03"
AT_THE_WRONG_SPEED = b"\x80\xf8\x00\x78\xfe\x80\x78\x00\xf8" * 6


@pytest.fixture
def rig(tmp_path):
    news, stop = SimpleQueue(), Event()
    with SerialDevice(tmp_path / "reader") as device:
        rig = SimpleNamespace(device=device, now=0, assigned=set(), next=lambda: news.get(timeout=60))
        rig.settings, rig.send = WristbandSettings(path=device.path), lambda data: os.write(device.fd, data)
        reader = SerialReader("wristband", rig.settings, rig.assigned.__contains__, lambda: rig.now)
        thread = Thread(target=lambda: [news.put(each) for each in reader.read(stop)])
        thread.start()
        assert rig.next() == Health()
        yield rig
        stop.set()
    thread.join()


def numbers_in(data, size, checks=True, assigned=()):
    frames, numbers = Frames(checks), TagNumbers(assigned.__contains__)
    pieces = [data[at : at + size] for at in range(0, len(data), size)]
    judged = [each for piece in (*pieces, b"") for frame in frames.feed(piece) for each in numbers.judge(frame, 0)]
    return [frame.number for frame in judged + numbers.end_doubt() if frame.number]


@pytest.mark.parametrize("size", [1, 5, 10_000])
def test_text_is_read_as_readers_send_it_and_noise_is_not(size):
    noise = b"\xff\xfe12345678\n12\n" + b"7" * 1000 + b"\nID=12345678\n\x02CUTSHORT"
    data = b"0001234567\r\n\x02010FB3C421\x03" + noise + b"\x0204 a1 b2 c3\r04:A1:B2:C4\n\x020007716049\r\n\x03"
    assert numbers_in(data, size) == ["0001234567", "010FB3C421", "04A1B2C3", "04A1B2C4", "0007716049"]


@pytest.mark.parametrize("size", [1, 10_000])
@pytest.mark.parametrize("end", [b"\x03", b"\r\n\x03"])
def test_every_checksum_is_read_in_both_forms(size, end):
    codes = [f"0F0075BC{0xC6 ^ checksum:02X}" for checksum in range(256)]
    expected = [f"{code}{checksum:02X}" for checksum, code in enumerate(codes)]
    assert numbers_in(b"".join(b"\x02" + number.encode() + end for number in expected), size) == expected
    raw = b"".join(b"\x02" + code.encode() + bytes([checksum]) + end for checksum, code in enumerate(codes))
    assert numbers_in(raw, size) == expected


def test_no_flipped_bit_gives_another_tag():
    """A digit that turns into STX or ETX leaves fragments, which are too short to be a tag's code."""
    for frame in (FRAME, b"\x020F0075BCD1\x17\x03"):
        for bit in range(8, 8 * len(frame) - 8):
            numbers = numbers_in((int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame)), 1)
            assert all(number == TAG or len(number) < 10 for number in numbers)


def test_twelve_digits_with_no_checksum_need_the_text_protocol():
    assert (numbers_in(DAMAGED, 1), numbers_in(DAMAGED, 1, checks=False)) == ([], ["0F0075BCD017"])


@pytest.mark.parametrize("number", ["123456789012", "12345678901", "R0007716049", "04A1B2C3D4E5", "04A1B2C3"])
@pytest.mark.parametrize("end", [b"\r", b"\n", b"\x03", b"\r\n\x03"])
def test_a_guest_s_number_needs_no_checksum_and_nor_does_any_after_it(number, end):
    numbers = [number, number.replace("1", "7")]
    assert numbers_in(b"".join(b"\x02" + each.encode() + end for each in numbers), 1, assigned=[number]) == numbers


def test_a_reader_with_checksums_that_takes_the_place_of_one_without_is_checked():
    assert numbers_in(b"\x02123456789012\x03" + FRAME + DAMAGED, 1, assigned=["123456789012"]) == ["123456789012", TAG]


def test_no_damage_to_a_guest_s_frame_turns_the_checks_off():
    assigned = [TAG, TAG[:10], "0F0075BCA7A"]
    assert numbers_in(b"\x020F0075BCD1 \x03\x020F0075BCA7A\x03" + DAMAGED, 1, assigned=assigned) == []


def test_no_piece_of_a_frame_is_a_tap_when_the_whole_follows():
    for cut in range(1, len(FRAME) - 1):
        for piece in (FRAME[cut:], FRAME[:cut] + b"\x03", FRAME[:cut] + b"\x03" + FRAME[cut + 1 :]):
            assert set(numbers_in(piece + FRAME, 1)) == {TAG}


def test_an_unknown_number_in_brackets_waits_half_a_second_at_most_and_a_guest_s_not_at_all(rig):
    rig.send(b"\x02AAAA\x03")
    assert rig.next() == "AAAA"
    numbers, (known, unknown) = TagNumbers("BBBB".__eq__), Frames(True).feed(b"\x02BBBB\x03\x02CCCC\x03")
    heard = [list(numbers.judge(*each)) for each in ((known, 0), (unknown, 1), (unknown, 1.5))]
    assert heard == [[known], [], [unknown, unknown]]


def test_a_held_tag_taps_once_whatever_comes_between_its_repeats(rig):
    cut_short, without_stx = b"\x020F0075\x03", b"0075BCD117\x03"
    rig.send(FRAME + DAMAGED + FRAME + cut_short + without_stx + FRAME + DAMAGED + b"BBBB\nBBBB\nCCCC\n")
    assert [rig.next(), rig.next(), rig.next()] == [TAG, "BBBB", "CCCC"]
    rig.now = 2
    rig.device.tap("CCCC")
    assert rig.next() == "CCCC"


def test_damaged_frames_keep_a_tag_held(rig):
    rig.send(FRAME)
    assert rig.next() == TAG
    rig.now = 1
    rig.send(DAMAGED * 4)
    assert "checksums fail" in rig.next().fault
    rig.now = 2
    rig.send(FRAME)
    assert rig.next() == Health()


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(AT_THE_WRONG_SPEED, "does not run at 9600 baud"), (DAMAGED, "checksums fail"), (b"ID=1234\n", "They are text")],
)
def test_bytes_that_are_no_number_are_a_fault_until_one_is_read(rig, sent, cause):
    rig.send(sent)
    assert cause in rig.next().fault
    rig.send(FRAME)
    assert [rig.next(), rig.next()] == [TAG, Health()]


def test_an_unplugged_reader_is_found_again_and_that_does_not_end_another_fault(rig):
    rig.send(AT_THE_WRONG_SPEED + b"\n")
    garbled = rig.next()
    rig.device.unplug()
    assert "Plug in the wristband reader" in rig.next().fault
    rig.device.plug_in()
    wait_for("the port to be open", lambda: rig.next() == garbled)
    rig.device.tap(TAG)
    assert [rig.next(), rig.next()] == [TAG, Health()]


def test_a_second_reader_of_the_port_is_refused(rig):
    assert "Another program is reading it" in next(SerialReader("wristband", rig.settings, bool).read(Event())).fault
