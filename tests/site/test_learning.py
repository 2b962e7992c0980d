"""Templates that grow, as guests, staff and the server meet them."""

from zipfile import ZipFile

from solegate.protocol import commands
from solegate_tools.client.export import fetch_holdings
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, solegate


def learnt(door, name):
    return len(fetch_holdings(door.client, guest=name).learnt)


def visit_until_learnt(door, person, name):
    wait_for("the guest to be learnt", lambda: door.admits(person) == name and learnt(door, name))


def answers(door):
    return {guest.guest: guest.learning and guest.learning.given for guest in door.client.guests()}


def test_each_door_learns_for_itself_and_export_and_withdrawal_reach_them_all(spa):
    doors, at_desk = [spa.start("door-1"), spa.start("door-2")], ("--config", spa.file("desk"))
    enrol(doors[0].client, "Ann", 1)
    enrol(doors[0].client, "Bo", 2, learning=False)
    wait_for("the guests", lambda: doors[1].status.guests == 2)
    published = spa.retained_roster()
    for door in doors:
        wait_for("Bo to get in", lambda door=door: door.admits(2) == "Bo")
        visit_until_learnt(door, 1, "Ann")
        assert not learnt(door, "Bo")
    assert spa.retained_roster() == published

    doors[0].ask(commands.SetConsent(guest="Ann", learning=True))  # a repeat loses nothing
    solegate("export", "Ann", "--out", spa.folder / "ann.zip", *at_desk)
    files = ZipFile(spa.folder / "ann.zip").namelist()
    assert {file.rpartition("/")[0] for file in files} == {"", "enrolled", "learnt/door-1", "learnt/door-2"}

    assert "door-1, door-2" in solegate("consent", "Ann", "--no-learning", *at_desk).stdout
    assert [(learnt(door, "Ann"), door.admits(1)) for door in doors] == [(0, "Ann")] * 2


def test_a_door_that_was_off_during_a_withdrawal_drops_what_it_learnt_although_consent_was_given_again(spa):
    other = spa.start("door-2")
    with spa.unit("door-1") as door:
        enrol(door.client, "Ann", 1)
        visit_until_learnt(door, 1, "Ann")
        wait_for("the guest", lambda: other.status.guests)
    other.ask(commands.SetConsent(guest="Ann", learning=False))
    other.ask(commands.SetConsent(guest="Ann", learning=True))
    door = spa.start("door-1")
    wait_for("the strides to go", lambda: not learnt(door, "Ann"))
    visit_until_learnt(door, 1, "Ann")


def test_only_a_new_consent_covers_learning_unasked_and_no_enrolment_undoes_a_refusal(spa):
    door = spa.start("door-1")
    for name in ("Cy", "Di"):  # who consented to recognition alone
        door.ask(commands.SetGuest(name=name))
        door.ask(commands.SetConsent(guest=name, recognition=True))
    enrol(door.client, "Ann", 1)
    enrol(door.client, "Bo", 2, learning=False)
    enrol(door.client, "Cy", 3)
    enrol(door.client, "Di", 4, learning=True)
    door.ask(commands.SetConsent(guest="Bo", recognition=False))
    enrol(door.client, "Bo", 2, existing="replace", add_pass=None)
    assert answers(door) == {"Ann": True, "Bo": False, "Cy": None, "Di": True}

    at_door = ("--config", spa.folder / "door-1/unit.toml")
    _, *rows = solegate("guests", "--to-ask", *at_door).stdout.splitlines()
    assert [(row.split()[0], row.endswith("ask: learning")) for row in rows] == [("Cy", True)]
    solegate("consent", "Cy", "--learning", *at_door)
    assert solegate("guests", "--to-ask", *at_door).stdout == "Nobody is still to be asked.\n"
    assert door.events("guest_changed")[-1]["detail"]["learning"] is True
