import re
from dataclasses import replace

import pytest
from PIL import Image

from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.models.sole import COLUMNS
from solegate_tools.dataset.cohort import samples_of
from solegate_tools.dataset.manifest import Row
from tests.support.cohorts import manifest, scans, solegate, table, walks


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    rows = walks(folder, range(20), 8) + scans(folder, range(4), 2)
    solegate("train", manifest(folder / "all.csv", rows), "--out", folder / "model")
    return folder / "model"


@pytest.fixture
def score(model, tmp_path):
    def run(guests, probes, out="scores.csv"):
        enrol = manifest(tmp_path / "enrol.csv", guests)
        probe = manifest(tmp_path / "probe.csv", [replace(row, subject="") for row in probes])
        solegate("score", "--model", model, "--enrol", enrol, "--probe", probe, "--out", tmp_path / out)
        return {(row["probe"], row["guest"]): row for row in table(tmp_path / out)}

    return run


def test_recordings_open_the_door_for_their_walker_alone(score, tmp_path):
    rows = walks(tmp_path, range(100, 104), 6, suffix=".wav")
    probes = rows[5::6]
    scores = score([row for row in rows if row not in probes], probes)
    assert len(scores) == 16
    for probe in probes:
        best = max((row for row in scores.values() if row["probe"] == probe.given), key=lambda row: float(row["score"]))
        assert best["guest"] == probe.subject
    for column, needed in (("verify", Risks().needed_with_claim()), ("identify", Risks().needed_among(4))):
        opened = {pair for pair, row in scores.items() if row[column] == "1"}
        assert opened == {pair for pair, row in scores.items() if float(row["rarity"]) >= needed}
        assert set() < opened <= {(probe.given, probe.subject) for probe in probes}


def test_a_probe_is_scored_only_against_guests_with_its_kind_of_enrolment(score, tmp_path):
    (*strides, stride), (enrolled, scan) = walks(tmp_path, [100], 6), scans(tmp_path, [101], 2)
    scores = score([*strides, enrolled], [stride, scan])
    assert {pair for pair, row in scores.items() if row["score"]} == {(stride.given, "p100"), (scan.given, "p101")}
    assert scores[scan.given, "p101"]["identify"] == "1"
    assert [name for name in COLUMNS if not scores[scan.given, "p101"][name]] == ["minutiae"]  # too coarse for ridges


def test_bad_files_cost_only_their_own_rows(score, tmp_path, capsys):
    *strides, stride = walks(tmp_path, [100], 6)
    (tmp_path / "junk.wav").write_text("junk")
    junk, missing = Row("p100", tmp_path / "junk.wav"), Row("absent", tmp_path / "missing.png")
    alone = score(strides, [stride])[stride.given, "p100"]
    scores = score([junk, *strides, missing], [junk, stride, missing])
    assert alone.items() <= scores.pop((stride.given, "p100")).items()
    assert [(row["score"], row["verify"], row["identify"]) for row in scores.values()] == [("", "0", "0")] * 5
    printed = capsys.readouterr()
    assert "Scored 1 of 3 probes against 1 of 2 guests" in printed.out
    assert printed.err.count("junk.wav") == printed.err.count("missing.png") == 2


def test_names_and_paths_stay_text(score, tmp_path):
    first, second = walks(tmp_path, [100], 2)
    guests = [replace(first, subject=name) for name in ("=1+1", 'Zoë "Z", O\'Neil')]
    probe = Row("", second.path.rename(tmp_path / "@x.stride"))
    assert list(score(guests, [probe])) == [("'@x.stride", "'=1+1"), ("'@x.stride", 'Zoë "Z", O\'Neil')]


@pytest.mark.parametrize(("out", "cause"), [("enrol.csv", "one of the manifests"), ("100-0.stride", "not a CSV")])
def test_an_input_is_never_overwritten(score, tmp_path, out, cause):
    rows = walks(tmp_path, [100], 1)
    with pytest.raises(SolegateError, match=cause):
        score(rows, rows, out=out)


def test_a_scan_that_the_model_cannot_use_leaves_the_guest_their_strides(tmp_path, capsys):
    solegate("train", manifest(tmp_path / "all.csv", walks(tmp_path, range(6), 3)), "--out", tmp_path / "model")
    *strides, stride = walks(tmp_path, [100], 6)
    enrol = manifest(tmp_path / "enrol.csv", strides + scans(tmp_path, [100], 1))
    probe = manifest(tmp_path / "probe.csv", [stride])
    solegate("score", "--model", tmp_path / "model", "--enrol", enrol, "--probe", probe, "--out", tmp_path / "s.csv")
    assert table(tmp_path / "s.csv")[0]["score"]
    assert re.fullmatch(r"Skipped .*\.jpg: .* knows no soles.*\n", capsys.readouterr().err)


@pytest.mark.parametrize(("dpi", "margin", "by_glass"), [(200, 0, True), (120, 60, False)])
def test_a_wrong_resolution_gets_a_word(score, tmp_path, capsys, dpi, margin, by_glass):
    enrolled, wrong, stranger = *scans(tmp_path, [101], 2), *scans(tmp_path, [102], 1)
    image = Image.open(wrong.path)
    image.crop((0, 0, image.width + margin, image.height)).save(wrong.path, dpi=(dpi, dpi))
    score([enrolled], [wrong, stranger, enrolled])
    *others, last = capsys.readouterr().err.splitlines()
    assert re.match(rf"{wrong.path} matches nobody, .* it matches p101\. .* wrong resolution", last)
    assert ["give --dpi 150" in line for line in others] == [True] * by_glass


def test_no_page_of_a_file_is_dropped_without_a_word(score, tmp_path, capsys):
    enrolled, *others = scans(tmp_path, [101], 3)
    pages = [Image.open(row.path) for row in others]
    both = Row("p101", tmp_path / "pages.tif", "pages.tif")
    Image.new("L", pages[0].size).save(both.path, dpi=(150, 150), save_all=True, append_images=pages)
    assert score([enrolled], [both])["pages.tif", "p101"]["identify"] == "1"
    assert re.search(r"Skipped page 1 of .*no foot.*\n.*holds 2 scans", capsys.readouterr().err)
    assert [sample.label for sample in samples_of([both], Geometry())] == ["pages.tif#1", "pages.tif#2"]
