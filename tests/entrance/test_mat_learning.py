"""Real units, whose mats are not as good as the one that their guests enrolled on."""

import pytest

from solegate.entrance import mat_learning
from solegate.entrance.learnt_mats import load_learnt, report_learnt, save_learnt
from solegate.entrance.level_search import FACTORS, LevelSearch
from solegate.mat.geometry import Geometry
from solegate.mat.response.learnt import LearntResponse
from solegate.store.database import Database
from solegate_tools.doctor.examine import examine
from solegate_tools.doctor.learnt import learnt_by_mats
from solegate_tools.simulator.built import BuiltDoorway
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.crossings import detect
from tests.support.spa import enrol

GUESTS = range(200, 210)
BACKWARDS = 50


def walked(doorway, person, strides):
    crossings = detect(*(doorway.walk(Walker(person)) for _ in range(strides)))
    return [crossing.stride for crossing in crossings if crossing.stride]


def enrol_guests(door):
    reception = Doorway(1)
    for person in GUESTS:
        enrol(door.client, f"guest {person}", strides=[stride.to_bytes() for stride in walked(reception, person, 5)])


def admitted(door):
    """How many of the guests get in at the first try."""
    verdicts = {person: door.walk(person, after_s=9) for person in GUESTS}
    assert not [verdict for verdict in verdicts.values() if verdict.get("reason") == "standing"]
    return sum(verdict.get("guest") == f"guest {person}" for person, verdict in verdicts.items())


def test_a_badly_built_door_learns_itself_tells_the_doctor_and_remembers(spa):
    doorway = BuiltDoorway(2, level=0.75, backwards=[BACKWARDS], crosstalk=0.04)
    with spa.unit("door-1") as door:
        door.doorway = doorway
        enrol_guests(door)
        for _ in range(3):
            admitted(door)
    notes = [finding.text for finding in examine(spa.settings("door-1")) if finding.part in ("learnt", "discs")]
    assert "from 30 crossings" in notes[0]
    assert "channel 50 (outer mat, column 4, row 6; ADC 3, input 2) is wired backwards" in notes[1]
    with spa.unit("door-1") as door:
        door.doorway = doorway
        (learnt,) = door.status.learnt_mats
        assert learnt.level_percent == pytest.approx([75, 75], abs=7)
        assert learnt.removed_crosstalk_percent == pytest.approx(4, abs=0.6)
        assert admitted(door) >= 8


def test_strides_that_are_marked_as_simulated_teach_the_mat(spa):
    with spa.unit("door-1") as door:
        enrol_guests(door)
        admissions = admitted(door)
    (summary,) = (finding.text for finding in examine(spa.settings("door-1")) if finding.part == "learnt")
    assert admissions and f"from 10 crossings and {admissions} admissions" in summary


def test_a_running_unit_reports_its_first_crossing_and_a_new_level_at_once(spa, monkeypatch):
    monkeypatch.setattr(mat_learning, "SAVE_EVERY", 1000)
    door = spa.start("door-1")
    door.doorway = BuiltDoorway(2, level=2.2)
    enrol_guests(door)
    door.walk(GUESTS[0])
    wait_for("the first report", lambda: door.status.learnt_mats)
    for _ in range(2):
        admitted(door)
    assert min(door.status.learnt_mats[0].level_percent) > 130


def test_a_new_mat_that_admits_nobody_is_learnt_again(spa):
    with spa.unit("door-1") as door:
        door.doorway = BuiltDoorway(2, level=2.2)
        enrol_guests(door)
        assert admitted(door) <= 3
        for _ in range(2):
            admitted(door)
        assert admitted(door) >= 8


@pytest.mark.parametrize(("found", "shown"), [(["a", "b", "c", "d"], True), (["a"] * 20, False), ([None] * 20, False)])
def test_another_level_is_believed_only_if_it_finds_several_guests(found, shown):
    stride, guests = Doorway(0).stride(Walker(0)), iter(found)
    search = LevelSearch(lambda _: next(guests))
    assert any(search.try_at(FACTORS[1], stride) for _ in found) == shown


def test_another_level_is_not_believed_while_guests_get_in():
    stride, guests = Doorway(0).stride(Walker(0)), iter("abcde")
    search = LevelSearch(lambda _: next(guests))
    search.note_admission("x")
    search.note_admission("y")
    assert not any(search.try_at(FACTORS[1], stride) for _ in range(5))


def test_each_pair_keeps_its_own_and_what_is_damaged_or_of_another_mat_is_dropped():
    database, geometry = Database(None), Geometry()
    learnt = LearntResponse(geometry=geometry, crossings=9, backwards=[3], level=-0.2)
    save_learnt(database, 1, learnt)
    assert load_learnt(database, 1, geometry) == learnt
    assert not load_learnt(database, 0, geometry).crossings
    assert not load_learnt(database, 1, Geometry(rows=10)).crossings
    for damaged in (b"\xff", "{", learnt.model_dump_json().replace("[3]", "[176]")):
        database.set("mat_response:1", damaged)
        assert not load_learnt(database, 1, geometry).crossings


def test_the_doctor_gives_the_cure_for_a_weak_disc_and_a_weak_mat():
    database, geometry, means = Database(None), Geometry(), [0.0] * 176
    means[100] = -1
    learnt = LearntResponse(geometry=geometry, crossings=900, level=-0.6, gain_means=means, gain_weights=[100] * 176)
    save_learnt(database, 0, learnt)
    summary, disc, outer, inner = learnt_by_mats(report_learnt(database, geometry), geometry)
    assert (summary.grade, disc.grade) == ("ok", "note")
    assert "channel 100 (inner mat, column 1, row 1; ADC 6, input 4) is weak, at 37%" in disc.text
    assert "replace it" in disc.text
    assert "outer mat reads 55%" in outer.text
    assert "inner mat reads 55%" in inner.text
