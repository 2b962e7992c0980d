from concurrent.futures import ThreadPoolExecutor

import pytest

from solegate.errors import SolegateError
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.mat import train_mat
from tests.support.spa import ALWAYS, enrol, names, solegate, strides_of


class LiveEnrolment:
    """A live enrolment, asked for from the desk."""

    def __init__(self, spa, name, timeout_s=40):
        self.notes, desk = [], spa.desk("desk-mat")
        self.reply = spa.enter_context(ThreadPoolExecutor(1)).submit(
            desk.ask, commands.Enrol(guest=name, timeout_s=timeout_s, add_pass=ALWAYS), self.notes.append
        )
        wait_for("reception to be ready", lambda: self.notes)


def test_reception_keeps_five_strides_of_one_person_walking_to_and_fro(spa):
    reception, door = spa.start("desk-mat"), spa.start("door-1")
    reception.play(reception.doorway.walk(Walker(11)))
    enrolment = LiveEnrolment(spa, "Ann")
    reception.scene("sandals")
    for turn, person in enumerate((1, 11, 1, 1, 1, 1, 1, 1)):
        reception.play(reception.doorway.walk(Walker(person), leaving=turn % 2), after_s=1)
    assert enrolment.reply.result().captures == {"mat": 5}
    notes = " ".join(progress.note for progress in enrolment.notes)
    assert "barefoot" in enrolment.notes[1].note and "not like the others" in notes and enrolment.notes[-1].kept == 5
    wait_for("Ann to reach the door", lambda: door.status.mat.guests)
    assert (door.admits(1), door.admits(11)) == ("Ann", None)
    assert [message["type"] for message in reception.journal()] == ["guest_changed", "enrolled"], "nothing opens"
    with pytest.raises(SolegateError, match="opens nothing"):
        reception.ask(commands.Open())


def test_a_live_enrolment_can_be_cancelled_or_time_out_and_keeps_nothing(spa):
    reception = spa.start("desk-mat")
    enrolment = LiveEnrolment(spa, "Ann")
    reception.play(reception.doorway.walk(Walker(1)))
    with pytest.raises(SolegateError, match="Another guest is being enrolled"):
        reception.ask(commands.Enrol(guest="Bo"))
    reception.ask(commands.CancelEnrolment())
    assert "cancelled" in str(enrolment.reply.exception())
    assert "Time ran out with 0 of 5" in str(LiveEnrolment(spa, "Ann", timeout_s=0.1).reply.exception())
    assert names(reception.client) == []


def test_another_persons_stride_is_skipped_and_a_known_foot_is_flagged(spa):
    door = spa.start("door-1")
    ann = enrol(door.client, "Ann", strides=[*strides_of(1), strides_of(2)[0]])
    assert (5, "another_person") in [(skipped.index, skipped.reason) for skipped in ann.skipped]
    wait_for("her template", lambda: door.status.mat.guests)
    assert enrol(door.client, "Ann again", strides=strides_of(1, seed=5)).similar == [ann.guest_key]
    assert enrol(door.client, "Cy", 3).similar == []


def test_a_second_person_cannot_take_over_a_name_by_accident(spa):
    door = spa.start("door-1")
    held = enrol(door.client, "Ann", 1).captures["mat"]
    assert enrol(door.client, "Ann", strides=strides_of(1, seed=5)).captures["mat"] > held
    with pytest.raises(SolegateError, match="not like those of the guest"):
        enrol(door.client, "Ann", 3)
    assert enrol(door.client, "Ann", 3, existing="replace").captures["mat"] <= 5
    wait_for("the new template", lambda: door.status.mat.guests)
    assert (door.admits(1), door.admits(3)) == (None, "Ann")


def test_with_no_model_adding_to_a_guest_must_be_asked_for(spa):
    door = spa.start("door-1", model=None)
    enrol(door.client, "Ann", 1)
    with pytest.raises(SolegateError, match="--add or --replace"):
        enrol(door.client, "Ann", 1)
    assert enrol(door.client, "Ann", 1, existing="add").captures == {"mat": 10}


@pytest.mark.parametrize(
    ("strides", "cause"),
    [
        (strides_of(1)[:2], "usable: 2 of 3"),
        ([b"junk"] * 5, "damaged"),
        (strides_of(1) * 11, "limit is 50"),
        ([], "no strides"),
    ],
    ids=["few", "junk", "many", "none"],
)
def test_a_failed_enrolment_stores_nothing(spa, strides, cause):
    door = spa.start("door-1")
    with pytest.raises(SolegateError, match=cause):
        enrol(door.client, "Ann", strides=strides)
    assert (names(door.client), door.status.last_seq) == ([], 0)


def test_a_new_model_makes_nobody_enrol_again(spa):
    workshop, other = Doorway(9), spa.folder / "other-model"
    cohort = {str(seed): [workshop.stride(Walker(seed)) for _ in range(8)] for seed in range(200, 240)}
    version = write_model(other, {"mat": train_mat(cohort, "plda", simulated=True)})
    with spa.unit("door-1") as door:
        enrol(door.client, "Ann", 1)
        assert (
            "1 templates" in solegate("prepare", "--config", spa.folder / "door-1/unit.toml", "--model", other).stdout
        )
    with spa.unit("door-1", model=other) as door:
        assert (door.status.model, door.admits(1)) == (version, "Ann")


def test_a_stride_with_a_child_on_the_arm_is_not_enrolled_even_with_no_model(spa):
    laden = Doorway(1).stride(Walker(1).carrying(20)).to_bytes()
    enrolled = enrol(spa.start("door-1", model=None).client, "Ann", strides=[laden, *strides_of(1)])
    assert [(skipped.index, skipped.reason) for skipped in enrolled.skipped] == [(0, "carrying")]


@pytest.mark.parametrize("change", [commands.Erase(guest="Ann"), commands.SetConsent(guest="Ann", recognition=False)])
def test_a_live_enrolment_does_not_undo_an_erasure_or_a_withdrawal_made_meanwhile(spa, change):
    reception = spa.start("desk-mat", model=None)
    reception.ask(commands.AssignWristband(guest="Ann", wristband="AAAA"))
    enrolment = LiveEnrolment(spa, "Ann")
    reception.ask(change)
    for _ in range(7):
        reception.play(reception.doorway.walk(Walker(1)), after_s=1)
    assert "changed or erased meanwhile" in str(enrolment.reply.exception())
    assert not any(guest.strides for guest in reception.ask(commands.Guests()).guests)
