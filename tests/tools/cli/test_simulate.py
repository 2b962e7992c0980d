import nibabel
import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.recording import read_crossings
from solegate.sole.scan import read_scan
from solegate_tools.dataset.manifest import read_manifest
from solegate_tools.simulator.walker import Walker
from tests.support.cohorts import solegate
from tests.support.recordings import read_strides


def publish(folder, frame_ms):
    """An invented person's stride, laid out as CAD WALK is. Returns its impulse in newton seconds."""
    folder.mkdir(parents=True)
    feet = Walker(0).stride(np.random.default_rng(0))
    edges = np.arange(-160, 160, 7.62), np.arange(-80, 80, 5.08)
    for side, foot in zip(("left", "right"), feet, strict=True):
        shares = np.stack([np.histogram2d(*pad.T[::-1], edges)[0] / len(pad) for pad in foot.points_mm], axis=2)
        pressure = (shares @ foot.force_n.T / (0.762 * 0.508)).repeat(10 // frame_ms, axis=2)
        image = nibabel.Nifti1Image(pressure.astype(np.float32), None)
        image.header.set_zooms((7.62, 5.08, frame_ms))
        nibabel.save(image, folder / f"{side}_foot_trial_01.nii")
    return sum(foot.force_n.sum() for foot in feet) / 100


def test_simulate_writes_readable_files_and_marks_them(tmp_path):
    solegate("simulate", "--out", tmp_path, "--people", 2, "--strides", 2, "--scans", 1, "--dpi", 100)
    rows = read_manifest(tmp_path / "manifest.csv")
    assert [row.subject for row in rows] == ["person-001"] * 3 + ["person-002"] * 3
    assert all(row.simulated for row in rows)
    assert len(read_strides(rows[0].path, Geometry())) == 1
    assert read_scan(rows[2].path).dpi == 100


def test_simulate_plays_a_scene(tmp_path):
    solegate("simulate", "--out", tmp_path, "--people", 1, "--strides", 1, "--scene", "trolley", "--denser", 1.5)
    (row,) = read_manifest(tmp_path / "manifest.csv")
    assert (row.condition, read_crossings(row.path, Geometry().denser(1.5))[0].flaw) == ("trolley", "wheels")


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "manifest.csv").write_text("mine")
    with pytest.raises(SolegateError, match="not empty"):
        solegate("simulate", "--out", tmp_path)


def test_import_keeps_the_force_at_either_published_rate_and_skips_bad_files(tmp_path, capsys):
    impulse = publish(tmp_path / "in/C01", frame_ms=2)
    for person in ("HV01", "HV02", "HV03"):
        publish(tmp_path / "in" / person, frame_ms=5)
    (tmp_path / "in/HV02/right_foot_trial_01.nii").unlink()
    (tmp_path / "in/HV03/left_foot_trial_01.nii").write_bytes(b"<html>")
    solegate("import_", tmp_path / "in", "--out", tmp_path / "out")

    rows, mat = read_manifest(tmp_path / "out/manifest.csv"), Geometry()
    assert [(row.subject, row.simulated) for row in rows] == [("C01", False), ("HV01", False)]
    for row in rows:
        (stride,) = read_strides(row.path, mat)
        assert sum(step.force_n.sum() for step in stride.steps) / 100 / mat.cover == pytest.approx(impulse, rel=0.15)
    missing, damaged = capsys.readouterr().err.splitlines()
    assert "HV02/right_foot_trial_01.nii: is missing" in missing
    assert "HV03/left_foot_trial_01.nii: is not a NIfTI file" in damaged


def test_import_of_the_wrong_folder_writes_nothing(tmp_path):
    with pytest.raises(SolegateError, match="holds no left_foot"):
        solegate("import_", tmp_path, "--out", tmp_path / "out")
    assert not any(tmp_path.iterdir())
