"""The commands about guests, typed as a person would, with the unit stopped unless a test starts it."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from solegate.mat.recording import write_recording
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.sole import scan_of, write_scan
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.spa import SCANNER, enrol, names, solegate

AWKWARD = "=SUM(A1) [bold]<b>Zoë</b> '); DROP TABLE guests;-- ../+/#"


@pytest.fixture
def walks(tmp_path):
    door, paths = Doorway(1), [tmp_path / f"walk {number}.wav" for number in range(5)]
    for path in paths:
        write_recording(path, door.walk(Walker(1)), door.geometry)
    return paths


def test_a_guest_from_enrolment_to_erasure_under_an_awkward_name(spa, walks):
    unit, out = ("--config", spa.settings("door-1", more=SCANNER)), spa.folder
    scan = write_scan(out / "sole.png", scan_of(1, np.random.default_rng(0)))
    (out / "notes.wav").write_text("not a recording")
    done = solegate("enrol", AWKWARD, *walks, scan, out / "notes.wav", "--training", *unit)
    assert "strides and 1 scan" in done.stdout and "notes.wav" in done.stderr
    solegate("pass", AWKWARD, "--until", "2031-03-01", "--door", "door-1", "--companions", 2, *unit, TZ="UTC")
    assert AWKWARD in solegate("guests", *unit).stdout
    guest = json.loads(solegate("guests", "--json", *unit).stdout)
    assert (guest["guest"], guest["valid_until"], guest["training"]["given"]) == (
        AWKWARD,
        "2031-03-02T00:00:00.000Z",
        True,
    )

    solegate("export", AWKWARD, "--out", out / "export.zip", *unit)
    with zipfile.ZipFile(out / "export.zip") as archive:
        assert json.loads(archive.read("guest.json"))["journal"]["door-1"][1]["type"] == "enrolled"
        assert {"enrolled/stride-1.csv", "enrolled/scan-1-left.png"} < set(archive.namelist())

    kinds = ["guest_changed", "enrolled", "guest_changed"]

    def logged():
        solegate("log", "--out", out / "log.csv", *unit)
        with (out / "log.csv").open(newline="", encoding="utf-8") as file:
            return [(row["seq"], row["type"], row["guest"]) for row in csv.DictReader(file)]

    assert logged() == [(str(seq), kind, f"'{AWKWARD}") for seq, kind in enumerate(kinds, 1)]
    solegate("erase", AWKWARD, *unit)
    assert logged() == [(str(seq), kind, "") for seq, kind in enumerate([*kinds, "erased"], 1)]


def test_the_desk_commands_go_through_the_broker(spa, walks):
    desk, door = ("--config", spa.file("desk")), spa.start("door-1")
    command = [sys.executable, "-m", "solegate_tools", "watch", *desk]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            assert "online" in watch.stdout.readline()
            solegate("enrol", "Ann\u202e", *walks, "--until", "never", *desk)
            assert "guest_changed" in watch.stdout.readline()
            assert "enrolled" in (line := watch.stdout.readline()) and "Ann\\u202e" in line
        finally:
            watch.kill()
    solegate("claim", "Ann\u202e", *desk)
    assert door.walk(11, after_s=1)["guest"] == "Ann\u202e"
    solegate("consent", "Ann\u202e", "--no-recognition", *desk)
    assert json.loads(solegate("guests", "--json", *desk).stdout)["recognition"]["operator"] == "desk"
    solegate("open", *desk)
    assert len(door.events("door_opened")) == 1
    server = spa.wire()
    solegate("log", "--resend", "--from", 1, *desk)
    wait_for("the journal again", lambda: 1 in [event["seq"] for event in server.messages("event")])
    with spa.unit("door-2"):
        pass
    assert "--unit" in solegate("open", *desk, check=False).stderr, "the door that is off may be the one meant"
    assert "Not yet confirmed by door-2" in solegate("lockdown", *desk, check=False).stderr
    assert door.status.lockdown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("enrol", "Ann", "nowhere.wav"), "nowhere.wav"),
        (("enrol", "Ann"), "not running"),
        (("enrol", __file__, "walk.wav"), "Name the guest first"),
        (("wristband", "assign", "Ann", "AAAA", "--until", "2020-01-01"), "long past"),
        (("log", "--out", "."), "Is a directory"),
        (("erase", "Nobody"), "No guest has that name"),
        (("pass", "Ann", "--until", "01/02/2027"), "not a time"),
        (("open",), "not running"),
        (("wristband", "assign", "Ann", "?"), "wristband"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_mistake_gets_one_line(spa, arguments, cause):
    done = solegate(*arguments, "--config", spa.settings("door-1", model=None), check=False)
    assert done.returncode == 1 and cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_bad_model_or_recording_stops_a_run_before_the_store_is_made(spa, walks):
    model = shutil.copytree(spa.model, spa.folder / "model")
    altered = next(model.glob("mat*.onnx"))
    altered.write_bytes(altered.read_bytes()[:-1])
    for path, culprit in ((walks[0], altered), (spa.file("desk"), spa.file("desk"))):
        settings = spa.settings(
            "door-1", model=model, mat=False, more=f'mat = {{ source = "replay", path = "{path}" }}'
        )
        done = solegate("run", "--config", settings, check=False)
        (error,) = (line for line in done.stderr.splitlines() if not line.startswith("The last run failed."))
        assert done.returncode == 1 and str(culprit) in error
    assert not [path for path in (spa.folder / "door-1/state").iterdir() if path.suffix in (".db", ".key")]


def test_a_backup_needs_its_passphrase_and_all_of_its_bytes(spa):
    first, backup, secret = spa.start("door-1"), spa.folder / "backup", {"SOLEGATE_PASSPHRASE": "correct horse battery"}
    enrol(first.client, "Annabel", 1)
    solegate("backup", backup, "--config", spa.file("desk"), **secret)
    whole, second = backup.read_bytes(), ("--config", spa.settings("door-2"))
    assert b"Annabel" not in whole
    assert "passphrase" in solegate("restore", backup, *second, check=False, SOLEGATE_PASSPHRASE="wrong").stderr
    backup.write_bytes(whole[:-34])
    assert "cut short" in solegate("restore", backup, *second, check=False, **secret).stderr
    assert not (spa.folder / "door-2/state").exists()
    backup.write_bytes(whole)
    spa.stop_broker()
    solegate("restore", backup, *second, **secret)
    assert names(spa.start("door-2", online=False).client) == ["Annabel"]


def test_a_replay_delivers_its_verdicts_and_imports_no_offline_tool(spa, walks):
    settings = spa.settings("door-1", mat=False, more=f'mat = {{ source = "replay", path = "{walks[0]}", speed = 0 }}')
    server = spa.wire()
    imports = solegate("run", "--config", settings, PYTHONPROFILEIMPORTTIME="1").stderr
    wait_for("the verdict", lambda: server.messages("verdict"))
    wait_for("the goodbye", lambda: server.messages("status")[-1]["state"] == "offline")
    loaded = {line.split()[-1].split(".")[0] for line in imports.splitlines()}
    assert "onnxruntime" in loaded and not loaded & {"sklearn", "onnx", "matplotlib", "nibabel", "cv2", "scipy"}


@pytest.mark.parametrize("broker", [True, False])
def test_the_demo(broker):
    shown = solegate("demo", PATH=os.environ["PATH"] if broker else "", COLUMNS="140").stdout
    assert ("private Mosquitto" if broker else "from the journal") in shown
    for expected in ("simulated", "accept  Alder", "retry  footwear", "accept  Cedar", "deny  no_match", "event: exit"):
        assert expected in shown


def test_a_receptionists_day_with_two_guests_of_one_name(spa):
    unit = ("--config", spa.settings("door-1", model=None))

    def say(*words, check=True):
        done = solegate(*words, *unit, check=check, TZ="UTC")
        return done.stdout if check else done.stderr

    assert "cannot enter" in (said := say("wristband", "assign", "Anna Müller", "AAAA")) and "New guest" in said
    assert "after   pass 1: until 2090-06-30, at door-1" in say(
        "pass", "anna  müller", "--until", "2090-06-30", "--door", "door-1"
    )
    assert say("pass", "--wristband", "AAAA", "--companions", 1).splitlines()[1:] == [
        "  before  pass 1: until 2090-06-30, at door-1",
        "  after   pass 1: until 2090-06-30, at door-1, with 1 companion",
    ]
    assert "say --new" in say("wristband", "assign", "Anna Müller", "BBBB", check=False)
    assert "New guest" in say("wristband", "assign", "Anna Müller", "BBBB", "--new", "--until", "2090-01-01")
    assert "2 guests have that name" in say("erase", "Anna Müller", check=False)
    assert "Existing guest: Anna Müller (customer 77, wristband BBBB" in say(
        "guests", "link", "--wristband", "BBBB", "--customer", 77
    )
    assert "is now Anna M. (customer 77" in say("guests", "rename", "--customer", 77, "--to", "Anna M.")
    assert "Anna M. (customer 77" in say("wristband", "block", "--wristband", "bb:bb")
    assert "Existing guest" in say("guests", "add", "Anna M.", "--customer", 77, "--wristband", "BBBB")
    found = [json.loads(line) for line in say("guests", "--json").splitlines()]
    assert [(guest["wristband"], guest["wristband_blocked"], guest["companions"]) for guest in found] == [
        ("BBBB", True, 0),
        ("AAAA", False, 1),
    ]
