"""A lane's settings, and its files through the command line."""

import numpy as np
import pytest

from solegate.access.risk import FIRST_ALONE
from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.recording import read_walks, write_recording
from solegate.mat.settings import MatSettings, SecondPair
from solegate.mat.sound import open_sound
from solegate.mat.sources import open_source
from solegate.mat.stream import Block
from solegate.models.folder import write_model
from solegate_tools.client.live_mat import side_by_side
from solegate_tools.dataset.cohort import read_samples
from solegate_tools.dataset.manifest import Row, read_manifest
from solegate_tools.simulator.lane import SimulatedLane
from solegate_tools.simulator.walker import Walker
from tests.support.cohorts import manifest, solegate, table
from tests.support.walkers import trained_part

MAT = Geometry()
PORTS = '[mat]\nsource = "spi"\nbridge.usb_port = "a"\nsecond_pair.usb_port = "b"\n'


@pytest.fixture
def replay(tmp_path):
    lane = SimulatedLane(0)
    lane.pairs[1].break_sensor(20, "stuck")
    write_recording(tmp_path / "in.wav", lane.play(lane.route(Walker(1)), lane.route(Walker(2)).later(1)), MAT)
    mat = '[mat]\nsource = "replay"\npath = "in.wav"\nspeed = 0\n[mat.second_pair]'
    (tmp_path / "unit.toml").write_text(f'site = "a"\nunit = "b"\n{mat}')
    return "--config", tmp_path / "unit.toml"


@pytest.mark.parametrize(
    ("sections", "error"),
    [
        ('[mat]\nsource = "spi"\nsecond_pair.usb_port = "b"', "their own ports"),
        ('[mat]\nsource = "spi"\nbridge.usb_port = "a"\nsecond_pair = {}', "their own ports"),
        ('[mat]\nsource = "serial"\npath = "b"\nsecond_pair.usb_port = "b"', "their own ports"),
        (PORTS + "second_pair.run_pin = 23", "GPIO 23 twice"),
        (PORTS + "[door]\nfire_pin = 20", r"GPIO 20 is in both \[door\] and \[mat.second_pair\]"),
    ],
)
def test_bridges_that_could_be_mixed_up_are_refused(tmp_path, sections, error):
    (tmp_path / "unit.toml").write_text(f'site = "a"\nunit = "b"\n{sections}')
    with pytest.raises(SolegateError, match=error):
        load_config(tmp_path / "unit.toml")


@pytest.mark.parametrize(("door", "open_s"), [("", 4), ("open_s = 2", 2)])
def test_a_lane_s_door_stays_open_for_the_longer_way(tmp_path, door, open_s):
    (tmp_path / "unit.toml").write_text(f'site = "a"\nunit = "b"\n{PORTS}[door]\n{door}')
    assert load_config(tmp_path / "unit.toml").door.open_s == open_s


def test_a_replay_must_have_as_many_pairs_as_the_settings(replay, tmp_path):
    with pytest.raises(SolegateError, match=r"of a lane. Add \[mat.second_pair\]"):
        open_source(MatSettings(source="replay", path=tmp_path / "in.wav"))


def test_record_copies_both_pairs(replay, tmp_path):
    solegate("record", tmp_path / "out.wav", *replay)
    np.testing.assert_array_equal(*(next(open_sound(tmp_path / name).chunks(10**6)) for name in ("in.wav", "out.wav")))
    assert list(map(len, read_walks(tmp_path / "out.wav", MAT))) == [2, 2]


def test_a_recording_begins_when_both_bridges_have():
    ticks = np.arange(1600, dtype=np.int16)[:, None].repeat(MAT.channels, axis=1)
    blocks = [
        Block(ticks[start : start + 40], read_at=(start + 40) / 1600, pair=pair)
        for start in range(0, 1600, 40)
        for pair in (0, 1)
        if start >= 400 or pair == 1
    ]
    joined = side_by_side(iter(blocks), MatSettings(source="replay", path="x", second_pair=SecondPair()))
    np.testing.assert_array_equal(np.vstack([block.counts for block in joined]), np.hstack([ticks[400:]] * 2))


def test_mat_shows_both_pairs(replay, capsys):
    solegate("mat", *replay)
    shown = capsys.readouterr().out
    assert shown.count("a clean stride") == 2
    assert "channel 196 (second pair, outer mat, column 1, row 9; ADC 1, input 4)" in shown


def test_a_simulated_walk_is_two_strides_to_train_on_and_one_attempt_to_score(tmp_path):
    solegate("simulate", "--lane", "--out", tmp_path / "spa", "--people", 2, "--strides", 4, "--seed", 1)
    samples = read_samples(tmp_path / "spa/manifest.csv", MAT, None)
    assert (len(samples), all(sample.row.simulated for sample in samples)) == (16, True)

    write_model(tmp_path / "model", {"mat": trained_part()})
    rows = read_manifest(tmp_path / "spa/manifest.csv")
    (tmp_path / "first.stride").write_bytes(read_walks(rows[0].path, MAT)[0][0].to_bytes())
    probes = [Row("", rows[0].path), Row("", tmp_path / "first.stride")]
    files = "--enrol", manifest(tmp_path / "e.csv", rows[1:]), "--probe", manifest(tmp_path / "p.csv", probes)
    solegate("score", "--model", tmp_path / "model", *files, "--out", tmp_path / "scores.csv")
    own, other, one_stride, _ = table(tmp_path / "scores.csv")
    assert (own["identify"], other["identify"]) == ("1", "0")
    gain = float(own["rarity"]) - float(one_stride["rarity"])
    assert gain != 0 and gain > np.log10(FIRST_ALONE) + 0.01  # so neither is it the first stride's alone
