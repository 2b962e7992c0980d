"""`mat`, `record` and `bridge flash`, on the device itself and through a running unit."""

import subprocess
from contextlib import ExitStack

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.mat.recording import read_counts, write_recording
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.bootloader import Bootloader, firmware_file
from tests.support.cohorts import solegate
from tests.support.entrance import Entrance
from tests.support.recordings import read_strides


@pytest.fixture(params=["spi stopped", "spi running", "serial running"])
def entrance(request, tmp_path):
    link, state = request.param.split()
    entrance = Entrance(tmp_path, link)
    with entrance.bridge, ExitStack() as unit:
        if state == "running":
            unit.enter_context(entrance.running())
        yield entrance


def test_record_keeps_every_sample_and_ends_at_a_gap(entrance, tmp_path):
    out, walk = tmp_path / "walk.wav", entrance.doorway.walk(Walker(1))
    with entrance.start("record", out, stderr=subprocess.PIPE) as event_log:
        wait_for("the recording to start", out.exists)
        entrance.bridge.play(walk)
        entrance.bridge.play(entrance.doorway.idle(0.1))
        entrance.bridge.lose_a_block()
        assert "at a gap. Samples were damaged" in event_log.stderr.read()
    assert (event_log.returncode, out.stat().st_mode & 0o777) == (1, 0o600)
    assert walk.tobytes() in read_counts(out, entrance.config.geometry).tobytes()
    assert len(read_strides(out, entrance.config.geometry)) == 1


def test_mat_names_an_adc_s_dead_sensors(entrance):
    entrance.bridge.board.absent_adcs = 1 << 6
    status, shown = entrance.command("mat", "--seconds", 0.3)
    assert status == 0
    assert "dead      channel 96 (inner mat, column 0, row 8; ADC 6, input 0)" in shown


def test_flash_confirms_the_new_version(entrance, tmp_path):
    with Bootloader(entrance.bridge):
        outcome = entrance.command("bridge", "flash", firmware_file(tmp_path, "2.0.0+new"))
    assert outcome == (0, "The bridge runs 2.0.0+new.\n")


@pytest.fixture
def replay(tmp_path):
    doorway = Doorway(0)
    write_recording(tmp_path / "in.wav", doorway.walk(Walker(1)), doorway.geometry)
    (tmp_path / "unit.toml").write_text('site = "a"\nunit = "b"\n[mat]\nsource = "replay"\npath = "in.wav"\nspeed = 0')
    return "--config", tmp_path / "unit.toml"


def test_mat_shows_the_crossing_and_the_hardest_press(replay, capsys):
    solegate("mat", *replay)
    shown = capsys.readouterr().out
    assert "a clean stride" in shown
    assert " N on channel " in shown


def test_record_takes_just_so_long_and_overwrites_nothing(replay, tmp_path):
    geometry, out = Doorway(0).geometry, tmp_path / "out.wav"
    solegate("record", out, "--seconds", 0.51, *replay)
    with pytest.raises(SolegateError, match="Name a new file"):
        solegate("record", out, *replay)
    np.testing.assert_array_equal(read_counts(out, geometry), read_counts(tmp_path / "in.wav", geometry)[:816])
