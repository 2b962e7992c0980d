"""Delivering a model to a whole site, and improving it."""

import json
import random
import secrets
import shutil
import types
from base64 import b64decode
from dataclasses import replace
from threading import Event

import pytest
import typer

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.mat.geometry import Geometry
from solegate.models.folder import pack_model, read_label, read_model, write_model
from solegate.protocol import commands
from solegate.protocol.delivery import PIECE_BYTES, Delivery, Piece
from solegate.protocol.transit import Transit
from solegate.recognition.recognisers import StrideRecogniser
from solegate.recognition.running import Recognition
from solegate.roster import lookup
from solegate_tools.client.collection import holding
from solegate_tools.client.models import _pieces
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.mat import train_mat
from tests.support.cohorts import manifest, solegate, walks
from tests.support.spa import SCANNER, enrol, names, refusal, strides_of
from tests.support.spa import solegate as as_process
from tests.support.walkers import cohort


@pytest.fixture(autouse=True)
def _same_keys(monkeypatch):
    """Guests' keys decide who is held out."""
    rng = random.Random(0)
    monkeypatch.setattr(lookup, "secrets", types.SimpleNamespace(token_hex=lambda size: rng.randbytes(size).hex()))


@pytest.fixture
def model(spa, capsys):
    """Runs `solegate model` at the desk. Returns whether it succeeded, and all that it said."""

    def run(*arguments):
        from solegate_tools.cli.model import app

        strides = ["--strides", spa.folder / "strides"] if arguments[0] == "improve" else []
        capsys.readouterr()
        try:
            failure = app(list(map(str, [*arguments, *strides, "--config", spa.file("desk")])), standalone_mode=False)
        except (SolegateError, typer.Exit) as error:
            failure = error
        return not failure, "".join(capsys.readouterr()) + str(failure or "")

    return run


@pytest.fixture
def variant(spa):
    """Writes the site's mat part as a model of its own, with some changes."""

    def write(name, details=None, **changes):
        part = read_model(spa.model).parts["mat"]
        part = replace(part, details={**part.details, "name": name, **(details or {})}, **changes)
        write_model(spa.folder / name, {"mat": part})
        return spa.folder / name

    return write


def state(door):
    return door.ask(commands.ShowModel())


def opens_on_a_claim(door, name, person):
    door.pause(11)
    door.ask(commands.Claim(guest=name))
    return door.walk(person, after_s=0)["decision"] == "accept"


def deliver(door, folder, serial, package=None, kind="sent"):
    """Give one unit a model, and return its refusal if there is one."""
    delivery = Delivery(serial=serial, version=read_label(folder).version, kind=kind, time_s=0, operator="test")
    for command in _pieces(door.client, delivery, package or pack_model(folder)):
        door.ask(command)
    wait_for("the unit to decide", lambda: not state(door).preparing)
    return state(door).refusal


def test_the_first_week_a_quiet_night_a_withdrawal_and_a_rollback(spa, model):
    door, other = spa.start("door-1", model=None), spa.start("door-2", model=None)
    assert model("improve") == (True, "No new model. Only 0 people can be trained on, and it takes 6.\n")
    keys = [
        enrol(door.client, f"guest {n}", strides=strides_of(n, n), training=True).guest_key for n in range(100, 132)
    ]
    private = enrol(door.client, "Ann", 1).guest_key
    assert door.walk(1)["reason"] == "no_model"

    succeeded, said = model("improve")
    first = door.status.model
    assert succeeded and f"Model {first} runs at door-1, door-2." in said
    assert any(opens_on_a_claim(other, "Ann", 1) for _ in range(3)) and other.admits(11) is None
    (folder,) = (door.config.state_dir / "models").glob("*/")
    trained = read_label(folder).subjects
    assert trained < set(keys) and private not in trained

    succeeded, said = model("improve")
    assert succeeded and "No new model." in said and door.status.model == first

    assert door.ask(commands.Erase(guest=min(trained))).models == [first]
    succeeded, said = model("improve")
    second = other.status.model
    assert succeeded and second != first, said
    (folder,) = (other.config.state_dir / "models").glob(f"*{second}/")
    assert min(trained) not in read_label(folder).subjects
    both = max(trained & read_label(folder).subjects)
    assert other.ask(commands.Export(guest=both)).models == sorted([first, second])

    assert model("rollback")[0] and door.status.model == other.status.model == first
    succeeded, said = model("improve")
    assert not succeeded and "went back" in said and "1 who withdrew" in said and door.status.model == first
    assert "gone back already" in model("rollback")[1]
    assert model("improve", "--now")[0] and door.status.model == second


def test_a_better_model_from_a_base_cohort_keeps_the_sole_part(spa, model):
    poor = {"mat": train_mat(cohort(6, 5), "plda", simulated=True), "sole": read_model(spa.model).parts["sole"]}
    write_model(spa.folder / "poor", poor)
    with spa.unit("door-1", model=None) as door:
        for person in range(200, 236):
            enrol(door.client, f"guest {person}", person, training=True)
    door, bare = spa.start("door-1", model=spa.folder / "poor"), spa.start("door-2", model=None)
    base = manifest(spa.folder / "base.csv", walks(spa.folder, range(300, 320), 5))
    succeeded, said = model("improve", "--base", base)
    assert succeeded and "It admits more guests" in said and "Impostors" in said, said
    assert (state(bare).parts, bare.status.model, bare.status.simulated) == (["mat", "sole"], door.status.model, True)


def test_the_door_serves_and_follows_the_roster_while_the_next_model_is_prepared(spa, variant, monkeypatch):
    door = spa.start("door-1", more=SCANNER)
    old, folder = door.status.model, variant("next", files=read_model(spa.model).parts["mat"].files | {"mat-x": b"x"})
    for name, person in (("Ann", 1), ("Bo", 2)):
        enrol(door.client, name, person)
    building, go_on, templates = Event(), Event(), StrideRecogniser.templates

    def held_up(self, *arguments):
        if self.model.digest.startswith(digest):
            building.set()
            assert go_on.wait(60)
        return templates(self, *arguments)

    digest = read_model(folder).parts["mat"].digest
    monkeypatch.setattr(StrideRecogniser, "templates", held_up)
    delivery = Delivery(serial=1, version=read_label(folder).version, kind="sent", time_s=0, operator="test")
    for command in _pieces(door.client, delivery, pack_model(folder)):
        door.ask(command)
    assert building.wait(60)
    assert (door.admits(1), door.status.model) == ("Ann", old)
    door.ask(commands.SetConsent(guest="Bo", recognition=False))
    go_on.set()
    enrol(door.client, "Cy", 3)
    wait_for("the switch", lambda: door.status.model == delivery.version)
    assert [door.admits(person) for person in (1, 2, 3)] == ["Ann", None, "Cy"]
    assert state(door).parts == ["mat", "sole"]
    assert [event["detail"]["step"] for event in door.events("model")] == ["switched"]


def test_a_gallery_is_calibrated_before_it_serves(spa, variant, monkeypatch):
    door, untried, switch = spa.start("door-1"), [], Recognition.switch
    for person in (1, 2, 3):
        enrol(door.client, f"guest {person}", person)

    def watched(self, recognisers, keepers):
        untried.append((len(keepers["mat"].gallery.keys), keepers["mat"].gallery.untried))
        switch(self, recognisers, keepers)

    monkeypatch.setattr(Recognition, "switch", watched)
    assert deliver(door, variant("next"), 1) is None and untried == [(3, 0)]


def test_a_unit_that_was_off_is_named_and_gets_it_later_even_under_a_new_key(spa, model, variant):
    with spa.unit("door-2", model=None):
        pass
    door, everything = spa.start("door-1"), spa.wire("door-3", "solegate-roster/#")
    succeeded, said = model("send", variant("next", subjects=("Zebedee",)))
    assert not succeeded and "runs at door-1." in said and "Not confirmed by door-2" in said
    key = door.status.site_key
    as_process("site", "revoke", "desk-mat", "--dir", spa.site, check=False)
    as_process("site", "send-key", "--dir", spa.site, check=False)
    late = spa.start("door-2", model=None)
    wait_for("the model", lambda: late.status.model == door.status.model)
    assert state(late).parts == ["mat", "sole"] and late.status.site_key != key
    pieces = [payload for topic, payload in everything.heard if "/model/piece/" in topic]
    assert pieces and not any(b"Zebedee" in payload or len(payload) > 2 * PIECE_BYTES for payload in pieces)
    assert model("show")[1].count("sent by desk") == 2


def test_the_later_change_wins_across_restarts(spa, model, variant):
    delivered, installed = variant("delivered"), variant("installed")
    with spa.unit("door-1") as door:
        assert deliver(door, delivered, 5) is None
    with spa.unit("door-1") as door:
        assert door.status.model == read_label(delivered).version
        with pytest.raises(Refused) as error:
            deliver(door, installed, 4)
        assert error.value.code == ErrorCode.CHANGED_MEANWHILE
    with spa.unit("door-1", model=installed) as door:
        assert door.status.model == read_label(installed).version
        assert deliver(door, delivered, 6) is None
        assert model("rollback")[0] and door.status.model == read_label(installed).version
        wait_for("the models to be deleted", lambda: not list((door.config.state_dir / "models").glob("*/")))


def test_a_delivered_model_that_is_damaged_on_disk_is_fetched_again(spa, model, variant):
    other = spa.start("door-2", model=None)
    with spa.unit("door-1", model=None) as door:
        assert model("send", variant("next"))[0]
    next((door.config.state_dir / "models").glob("*/*.onnx")).write_bytes(b"worn out")
    door = spa.start("door-1", model=None)
    wait_for("the model", lambda: door.status.model == other.status.model)


def test_show_tells_of_a_delivered_model_that_the_unit_could_not_load(spa, model, variant):
    with spa.unit("door-1") as door:
        assert model("send", variant("next"))[0]
    next((door.config.state_dir / "models").glob("*/*.onnx")).write_bytes(b"worn out")
    assert "could not be loaded" in " ".join(spa.start("door-1").status.warnings)
    assert "could not be loaded" in " ".join(model("show")[1].split())
    assert model("send", spa.folder / "next")[0] and "loaded" not in model("show")[1]


def test_a_unit_refuses_what_it_must_not_run(spa, model, variant):
    door, good = spa.start("door-1"), variant("good")
    running, package = door.status.model, pack_model(good)
    shutil.copytree(good, wrong := spa.folder / "wrong")
    card = json.loads((good / "model.json").read_text())
    for answer in card["parts"]["mat"]["test_answers"].values():
        answer[0] += 1e6
    (wrong / "model.json").write_text(json.dumps(card))
    shutil.copytree(good, newer := spa.folder / "newer")
    (newer / "model.json").write_text(json.dumps(card | {"version": "x"}))
    other_mat = variant("other", {"geometry": Geometry(pitch_mm=45).model_dump(mode="json")})

    assert "missing or altered" in deliver(door, good, 1, package[:-1] + b"?")
    assert "cut short" in deliver(door, good, 2, package[:-1])
    assert "test case" in deliver(door, wrong, 3)
    assert "newer Solegate" in deliver(door, good, 4, package.replace(b'"oldest_reader": 2', b'"oldest_reader": 9'))
    assert "and not x" in deliver(door, newer, 5, package)
    assert "not been compared" in deliver(door, good, 6, kind="first")
    succeeded, said = model("send", other_mat)
    assert not succeeded and "door-1: It refuses the model." in said and "another mat" in said
    assert door.status.model == running and len(door.events("model")) == 7
    wait_for("the models to be deleted", lambda: not list((door.config.state_dir / "models").glob("*/")))


def test_real_sensors_take_no_simulated_model(spa, variant, monkeypatch):
    door = spa.start("door-1", model=None)
    monkeypatch.setattr(type(door.config), "has_real_sensors", True)
    assert "simulated feet" in deliver(door, variant("invented"), 1)
    assert deliver(door, variant("real", simulated=False), 2) is None


def test_the_server_can_neither_send_nor_read_a_model(spa, variant):
    door, server = spa.start("door-1"), spa.wire()
    delivery = Delivery(serial=1, version=None, kind="rollback", time_s=0, operator="server")
    command = commands.SetModel(piece="")
    piece = Transit(types.SimpleNamespace(site_cipher=None), "door-1").wrap(
        command, [Piece.of(delivery, b"", 0).to_bytes()]
    )
    assert server.command("door-1", "set_model", {"id": command.id, "piece": piece})["code"] == "site_key"
    page = server.command("door-1", "get_model", {"id": secrets.token_hex(8)})["result"]
    assert b"walker-100" in pack_model(spa.model)[:PIECE_BYTES] and b"walker-100" not in b64decode(page["sealed"])
    assert not server.publish("solegate-roster/spa/units/model/piece/door-1", b"")
    assert state(door).serial == 0


def test_an_interrupted_delivery_changes_nothing_and_blocks_no_other(spa, variant):
    door, folder = spa.start("door-1"), variant("next")
    running = door.status.model
    delivery = Delivery(serial=9, version=read_label(folder).version, kind="sent", time_s=0, operator="test")
    first, _, third, *_ = _pieces(door.client, delivery, pack_model(folder))
    door.ask(first)
    assert refusal(door.client, third) == ErrorCode.BUSY and door.status.model == running
    assert deliver(door, folder, 1) is None and door.status.model == delivery.version


def test_a_model_that_was_sent_is_named_by_an_erasure_after_it_has_gone(spa, variant):
    door = spa.start("door-1")
    enrol(door.client, "Ann", 1)
    sent = variant("sent", subjects=(*(f"A{number}" for number in range(40)), *names(door.client)))
    for serial, folder in enumerate((sent, variant("second"), variant("third")), 1):
        assert deliver(door, folder, serial) is None
    assert door.ask(commands.Erase(guest="Ann")).models == [read_label(sent).version]


def test_two_runs_do_not_share_a_folder(spa, model):
    spa.start("door-1")
    with holding(spa.folder / "strides"):
        succeeded, said = model("improve")
        with pytest.raises(SolegateError, match="Another command"):
            solegate("collect", "--out", spa.folder / "strides", "--config", spa.file("desk"))
    assert not succeeded and "Another command" in said


def test_a_damaged_stride_in_the_folder_is_fetched_again(spa, model):
    enrol(spa.start("door-1").client, "Ann", 1, training=True)
    assert model("improve")[0]
    paths = sorted((spa.folder / "strides").glob("*/*.stride"))
    strides = {path.read_bytes() for path in paths}
    paths[0].write_bytes(b"")
    assert model("improve")[0]
    assert {path.read_bytes() for path in (spa.folder / "strides").glob("*/*.stride")} == strides


def test_replaced_strides_and_those_of_a_guest_who_withdrew_recognition_leave_the_folder(spa, model):
    def held():
        assert model("improve")[0]
        return [path.read_bytes() for path in sorted((spa.folder / "strides").glob("*/*.stride"))]

    door = spa.start("door-1")
    enrol(door.client, "Ann", 2, training=True)
    assert held() == strides_of(2)
    enrol(door.client, "Ann", 1, existing="replace", add_pass=None)
    assert held() == held() == strides_of(1)
    door.ask(commands.SetConsent(guest="Ann", recognition=False))
    assert held() == []


def test_a_rollback_waits_for_the_only_unit_that_keeps_the_earlier_model(spa, model, variant):
    with spa.unit("door-1", model=None) as door:
        assert model("send", variant("earlier"))[0] and model("send", variant("latest"))[0]
        late = spa.start("door-2", model=None)
        wait_for("the model", lambda: late.status.model == door.status.model)
    succeeded, said = model("rollback")
    assert not succeeded and "but door-1 may" in said and late.status.model
    model("rollback", "--anyway")
    assert late.status.model is None


def test_send_and_rollback_warn_of_a_cohort_that_has_withdrawn(spa, model, variant):
    door = spa.start("door-1")
    ann, _, cy = (enrol(door.client, name, n, training=True).guest_key for n, name in enumerate(("Ann", "Bo", "Cy")))
    assert "withdrew" not in model("send", variant("theirs", subjects=(ann, "Bo", cy, "A volunteer")))[1]
    door.ask(commands.Erase(guest="Ann"))
    door.ask(commands.SetConsent(guest="Bo", training=False))
    assert "withdrew" not in model("send", variant("next"))[1]
    for command in (["rollback"], ["send", spa.folder / "theirs"]):
        succeeded, said = model(*command)
        assert succeeded and "from 2 who withdrew" in said
