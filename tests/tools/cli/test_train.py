import re
from dataclasses import replace

import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.recording import write_recording
from solegate.models.folder import read_model
from solegate.models.mat import MatModel
from solegate_tools.dataset.manifest import Row, read_manifest
from solegate_tools.simulator.doorway import Doorway
from tests.support.cohorts import manifest, solegate, walks


def train(folder, rows, *options):
    solegate("train", manifest(folder / "all.csv", rows), "--out", folder / "model", "--method", "svm", *options)
    return read_model(folder / "model")


def test_it_skips_a_poor_file_and_says_what_to_expect(tmp_path, capsys):
    write_recording(tmp_path / "idle.wav", Doorway(0).idle(1), Geometry())
    model = train(tmp_path, [*walks(tmp_path, range(4), 4), Row("nobody", tmp_path / "idle.wav")])
    printed = capsys.readouterr()
    assert model.parts["mat"].subjects == ("p0", "p1", "p2", "p3")
    assert re.fullmatch(r"Skipped .*idle\.wav: .*\n", printed.err)
    assert re.search(r"with a claim +admits +\d+% of guests and up to 0.1% of impostors \(extrapolated\)", printed.out)
    assert "Train on more people" in printed.out
    assert f"measured down to 1 in {10 ** MatModel(model).calibration.measured_rarity:.0f} " in printed.out


@pytest.mark.parametrize("invented", [0, 1])
def test_one_invented_stride_marks_the_model(tmp_path, capsys, invented):
    rows = [replace(row, simulated=number < invented) for number, row in enumerate(walks(tmp_path, range(4), 4))]
    assert train(tmp_path, rows).simulated == ("cannot open a door" in capsys.readouterr().out) == bool(invented)


@pytest.mark.parametrize("kind", [("--strides", 3), ("--strides", 0, "--scans", 2)])
def test_the_simulators_files_mark_the_model_whatever_the_manifest_says(tmp_path, kind):
    solegate("simulate", "--out", tmp_path / "spa", "--people", 4, *kind)
    rows = [replace(row, simulated=False) for row in read_manifest(tmp_path / "spa" / "manifest.csv")]
    assert train(tmp_path, rows).simulated


def test_the_geometry_comes_from_a_units_settings(tmp_path):
    rows = walks(tmp_path, range(4), 4, door=Doorway(0, Geometry(rate_hz=800)), suffix=".wav")
    with pytest.raises(SolegateError, match="sampled at 800 Hz"):
        train(tmp_path, rows)
    settings = tmp_path / "unit.toml"
    settings.write_text('site = "spa"\nunit = "door"\n[mat]\nsource = "spi"\ngeometry.rate_hz = 800\n')
    assert MatModel(train(tmp_path, rows, "--config", settings)).geometry.rate_hz == 800


@pytest.mark.parametrize(
    ("subject", "name", "cause"),
    [
        ("p0", "missing.wav", "there is no .*missing.wav"),
        ("p0", "junk.wav", "junk.wav"),
        ("p0", "junk.stride", "junk.stride"),
        ("p1", "0-0.stride", "for both p0 and p1"),
    ],
)
def test_a_bad_row_leaves_the_old_model_alone(tmp_path, subject, name, cause):
    rows = walks(tmp_path, range(4), 4)
    before = train(tmp_path, rows)
    for junk in ("junk.wav", "junk.stride"):
        (tmp_path / junk).write_text("junk")
    with pytest.raises(SolegateError, match=cause):
        train(tmp_path, [*rows, Row(subject, tmp_path / name)])
    assert read_model(tmp_path / "model") == before


def test_a_file_listed_twice_counts_once(tmp_path):
    rows = walks(tmp_path, range(4), 4)
    assert train(tmp_path, rows + rows[:6]).parts == train(tmp_path, rows).parts
