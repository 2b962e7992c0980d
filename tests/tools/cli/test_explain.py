import re

import numpy as np
import pytest
from PIL import Image

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.recording import write_recording
from solegate_tools.explain.explain import Request, tell
from solegate_tools.explain.stride import films
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.sole import scan_of_other, write_scan
from solegate_tools.simulator.walker import Walker
from tests.support.cohorts import manifest, scans, solegate, walks

NAME = "$Zoë_$ 足"


@pytest.fixture(scope="module")
def spa(tmp_path_factory):
    """A stopped unit with one guest, who has a spare recording and a spare scan."""
    folder = tmp_path_factory.mktemp("spa")
    cohort = walks(folder, range(20), 8) + scans(folder, range(4), 2)
    solegate("train", manifest(folder / "all.csv", cohort), "--out", folder / "model")
    (folder / "unit.toml").write_text('site = "spa"\nunit = "door"\nmodel = "model"\n[mat]\nsource = "spi"\n')
    enrolment = walks(folder, [100], 6, suffix=".wav")[:5] + scans(folder, [100], 2)[:1]
    manifest(folder / "enrol.csv", enrolment)
    solegate("enrol", NAME, *(row.path for row in enrolment), "--config", folder / "unit.toml")
    return folder


def draw(file, out, *options):
    solegate("explain", file, "--out", out, *options)
    with Image.open(out) as picture:
        return np.asarray(picture.convert("L"))


@pytest.mark.parametrize("file", ["100-5.wav", "100-right1.jpg"])
def test_a_capture_is_drawn_against_a_guest_of_a_unit(spa, tmp_path, capsys, file):
    picture = draw(spa / file, tmp_path / "why.png", "--against", NAME, "--config", spa / "unit.toml")
    assert float(re.search(rf"match with {re.escape(NAME)}.* rarity is (\d+\.\d+)", capsys.readouterr().out)[1]) > 2
    assert np.mean(picture < 128) > 0.05
    assert (tmp_path / "why.png").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("file", ["1-0.stride", "1-right0.jpg"])
def test_a_stranger_is_no_match_for_a_guest_of_a_manifest(spa, file):
    story = tell(Request(spa / file, against="p100", model=spa / "model", enrol=spa / "enrol.csv"))
    assert "No match with p100" in story.headline


def test_the_other_foot_is_named_as_the_cause(spa, tmp_path):
    (left,) = scans(tmp_path, [100], 1, feet="left")
    story = tell(Request(left.path, against="p100", model=spa / "model", enrol=spa / "enrol.csv"))
    assert "Only their right foot is enrolled" in story.strips[1].title


def test_a_refused_capture_is_drawn_as_far_as_it_got(tmp_path, capsys):
    hand = write_scan(tmp_path / "hand.png", scan_of_other("hand", np.random.default_rng(0)))
    assert np.mean(draw(hand, tmp_path / "why.png") < 128) > 0.05
    assert "refused as hand" in capsys.readouterr().out
    with pytest.raises(SolegateError, match="Cannot write"):
        draw(hand, hand)


def test_any_crossing_of_a_recording_can_be_chosen(tmp_path):
    door, walker, path = Doorway(0), Walker(0), tmp_path / "day.wav"
    crossings = door.walk(walker, leaving=True), door.idle(2), door.walk(walker, overhang_mm=220), door.idle(2)
    write_recording(path, np.vstack([*crossings, door.walk(walker)]), Geometry())
    for number, outcome in enumerate(["someone leaving", "refused as", "a good stride"], 1):
        assert f"crossing {number} of 3: {outcome}" in tell(Request(path, number)).headline
    with pytest.raises(SolegateError, match="no crossing 4"):
        tell(Request(path, 4))
    write_recording(path, door.idle(1), Geometry())
    assert "no step was found" in tell(Request(path)).headline


def test_the_film_rolls_from_heel_to_toes():
    for film in films(Doorway(0).stride(Walker(0)).steps, Geometry()):
        first, *_, last, _ = film.sum(axis=2).argmax(axis=1)
        assert first < film.shape[1] / 2 < last


def test_an_unknown_guest_or_a_missing_model_is_named(spa, tmp_path):
    (tmp_path / "new.toml").write_text('site = "spa"\nunit = "door"\n')
    with pytest.raises(SolegateError, match=r"new\.toml names none"):
        tell(Request(spa / "100-5.wav", against=NAME, config=tmp_path / "new.toml"))
    with pytest.raises(SolegateError, match="No guest"):
        tell(Request(spa / "100-5.wav", against="nobody", config=spa / "unit.toml"))
    with pytest.raises(SolegateError, match="--against needs"):
        tell(Request(spa / "100-5.wav", against=NAME))


def test_a_wrong_resolution_is_named_as_the_cause(spa, tmp_path):
    with Image.open(spa / "100-right1.jpg") as scan:
        scan.crop((0, 0, scan.width + 60, scan.height)).save(wrong := tmp_path / "wrong.png", dpi=(120, 120))
    story = tell(Request(wrong, against="p100", model=spa / "model", enrol=spa / "enrol.csv"))
    assert re.search(r"No match with p100.*\nBut at about \d+% .* matches p100.*wrong resolution", story.headline)
