"""The shipped UF2 in rp2040js, with ADCs and a Pi modelled at the pins. The scenes are in emulator/run.mjs."""

import base64
import json
import os
import subprocess
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace

import numpy as np
import pytest

from solegate.mat.bridge.decoder import DAMAGED, OVERRUN, Decoder
from solegate.mat.bridge.uf2 import read_firmware, unwrap
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.stream import Block, Gap
from solegate_tools.simulator.hardware.serial_port import SerialDevice

pytestmark = pytest.mark.firmware

REPOSITORY = Path(__file__).parents[2]
UF2 = REPOSITORY / "build/firmware/solegate-bridge.uf2"
COUNTS = np.random.default_rng(0).integers(-2048, 2048, (2000, 176), np.int16)


@pytest.fixture
def play(tmp_path):
    (tmp_path / "image").write_bytes(unwrap(read_firmware(UF2).uf2))
    (COUNTS + 2048).astype("<u2").tofile(tmp_path / "samples")

    def play(scene):
        command = ["node", REPOSITORY / "firmware-bridge/emulator/run.mjs", "image", "samples", scene]
        outcome = SimpleNamespace(**json.loads(subprocess.check_output(command, cwd=tmp_path, timeout=240)))
        outcome.received = base64.b64decode(outcome.received)
        decoder = Decoder(176)
        outcome.items, outcome.health = decoder.feed(outcome.received, 0), decoder.health()
        return outcome

    return play


def place_of(counts, channels=slice(None)):
    """Where in COUNTS these scans are, all of them and in order."""
    [start] = np.flatnonzero((COUNTS[:, channels] == counts[0, channels]).all(axis=1))
    np.testing.assert_array_equal(counts[:, channels], COUNTS[start : start + len(counts), channels])
    return start


@pytest.mark.parametrize(("scene", "scans"), [("spi", 80), ("slowest_spi", 20), ("fastest_spi", 20), ("usb", 80)])
def test_the_samples_that_went_in_come_out(play, scene, scans):
    outcome = play(scene)
    [block] = outcome.items
    place_of(block.counts)
    assert len(block.counts) >= scans
    assert not block.failed_channels
    assert outcome.health["firmware"] == read_firmware(UF2).version
    assert outcome.health["damaged_blocks"] == outcome.bites == 0


def test_the_serial_source_reads_what_the_firmware_sent(play, tmp_path):
    received = play("usb").received
    with SerialDevice(tmp_path / "usb") as usb:
        items = open_source(MatSettings(source="serial", path=usb.path)).read(Event())
        assert isinstance(next(items), Gap)
        Thread(target=os.write, args=(usb.fd, received), daemon=True).start()
        runs = []
        while sum(map(len, runs)) < 80:
            runs.append(next(items).counts)
    place_of(np.concatenate(runs))


def test_scans_keep_exact_time_while_both_links_are_busy(play):
    # The first frames all convert input 0, because that is where an ADC starts.
    periods_ns = np.diff(play("usb_then_spi").scansAt[3:])
    assert len(periods_ns) > 50
    np.testing.assert_allclose(periods_ns, 625_000, atol=1)


def test_an_absent_adc_is_named_and_the_others_go_on(play):
    [block] = play("absent_adc").items
    assert block.failed_channels == frozenset(range(64, 80))
    assert not block.counts[:, 64:80].any()
    place_of(block.counts, np.r_[:64, 80:176])


def test_spi_finds_its_step_again_after_stray_clocks(play):
    before, gap, after = play("stray_clock").items
    assert gap.cause == DAMAGED
    assert place_of(after.counts) - place_of(before.counts) - len(before.counts) == round(gap.lost_s * 1600)


def test_half_a_second_is_held_and_the_rest_is_counted(play):
    outcome = play("late_reader")
    held, gap, after = outcome.items
    assert (len(held.counts), gap.cause) == (800, OVERRUN)
    assert place_of(after.counts) - place_of(held.counts) - 800 == 10 * outcome.health["overruns"]
    assert outcome.bites == 0


def test_the_stream_goes_back_to_spi_when_the_port_closes(play):
    [block] = play("usb_then_spi").items
    assert isinstance(block, Block)
    assert place_of(block.counts) > 20


def test_1200_baud_starts_the_bootloader_with_the_watchdog_off(play):
    outcome = play("bootloader")
    assert (outcome.romCalls[-1:], outcome.bites) == (["UB"], 0)


def test_the_watchdog_bites_a_hung_processor(play):
    assert play("hang").bites == 1
