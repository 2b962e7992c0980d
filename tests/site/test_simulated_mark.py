"""Invented feet stay known as such, whichever way they take to a model."""

import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from solegate.mat.geometry import Geometry
from solegate.mat.mark import is_marked
from solegate.mat.recording import read_counts, write_recording
from solegate.mat.stride import Stride
from solegate.protocol import commands
from solegate_tools.client.export import fetch_holdings
from solegate_tools.client.live_mat import stream_samples
from solegate_tools.dataset.cohort import samples_of
from solegate_tools.dataset.manifest import Row
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.mark import mark_recording
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.cohorts import solegate, table
from tests.support.spa import welcome


def recording(path, walks, simulated):
    door = Doorway(0)
    write_recording(path, np.concatenate([door.walk(Walker(1)) for _ in range(walks)]), door.geometry)
    if simulated:
        mark_recording(path)
    return path


def replaying(folder, walks):
    (folder / "unit.toml").write_text(
        f'site = "spa"\nunit = "door"\n[mat]\nsource = "replay"\npath = "{walks}"\nspeed = 0\n'
    )
    return "--config", folder / "unit.toml"


@pytest.mark.parametrize("simulated", [True, False])
def test_a_stride_keeps_its_mark_when_stored_turned_or_thinned(simulated):
    plain = Doorway(0).stride(Walker(1))
    stride = Stride(*plain.steps, plain.geometry, simulated)
    for changed in (stride, stride.turned(), stride.thinned(stride.geometry)):
        assert Stride.from_bytes(changed.to_bytes()).simulated == simulated


@pytest.mark.parametrize("simulated", [True, False])
def test_through_enrol_collect_and_export(tmp_path, simulated):
    unit = replaying(tmp_path, walks := recording(tmp_path / "walks.wav", 5, simulated))
    solegate("enrol", "Ann", walks, "--training", "--until", "never", *unit)
    solegate("collect", "--out", tmp_path / "strides", *unit)
    rows = table(tmp_path / "strides/manifest.csv")
    assert [row["simulated"] for row in rows] == ["yes" * simulated] * 5
    unmarked_rows = [Row("Ann", tmp_path / "strides" / row["path"]) for row in rows]
    assert {sample.row.simulated for sample in samples_of(unmarked_rows, Geometry())} == {simulated}
    solegate("export", "Ann", "--out", tmp_path / "ann.zip", *unit)
    with zipfile.ZipFile(tmp_path / "ann.zip") as archive:
        assert ("enrolled/stride-1.txt" in archive.namelist()) == simulated


@pytest.mark.parametrize("simulated", [True, False])
def test_through_a_replay_and_record(tmp_path, simulated):
    walks, out = recording(tmp_path / "walks.wav", 1, simulated), tmp_path / "again.wav"
    solegate("record", out, *replaying(tmp_path, walks))
    assert is_marked(out) == simulated
    assert out.read_bytes() == walks.read_bytes() and len(read_counts(out, Geometry()))


def test_through_a_running_door(spa):
    door = spa.start("door-1", model=None)
    welcome(door.client, "Ann", "0001")
    door.ask(commands.SetConsent(guest="Ann", training=True))
    door.tap("0001")
    door.walk(1, after_s=0)
    door.pause(9)
    (observed,) = wait_for("the stride", lambda: fetch_holdings(door.client, guest="Ann").observed)
    assert Stride.from_bytes(observed).simulated
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(lambda: next(stream_samples(door.config)))
        wait_for("a block", lambda: door.pause(0.1) or first.done())
    assert first.result().simulated
