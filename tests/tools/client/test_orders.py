"""An order ends with each unit confirmed or named."""

import pytest

from solegate.protocol import commands, results
from solegate_tools.client import local_socket
from solegate_tools.client.confirmation import Confirmation
from solegate_tools.client.orders import Outcome
from solegate_tools.client.site import connect
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, names, solegate, welcome

BARE = {"model": None, "mat": False}
OTHER_KEY = f'site_key = "{"ab" * 32}"'


def test_a_healthy_site_confirms_each_order_and_gets_it_once(spa):
    desk, doors = ("--config", spa.file("desk")), [spa.start(name, **BARE) for name in ("door-1", "door-2")]
    welcome(spa.desk(None), "Ann", "AAAA")
    assert solegate("lockdown", *desk).stdout == "The site is locked down. Confirmed at door-1, door-2.\n"
    assert all(door.status.lockdown for door in doors)
    for words in (("lockdown", "--off"), ("wristband", "block", "Ann"), ("consent", "Ann", "--no-training")):
        assert "at door-1, door-2" in solegate(*words, *desk).stdout
    assert "Erased Ann" in solegate("erase", "--wristband", "AAAA", *desk).stdout
    assert [names(door.client) for door in doors] == [[], []]
    assert [len(door.events("lockdown")) for door in doors] == [1, 1]


def test_a_door_with_another_site_key_is_given_each_order_directly(spa):
    first = spa.start("door-1")
    with spa.unit("door-2") as second:
        key = enrol(first.client, "Ann", 1).guest_key
        first.ask(commands.AssignWristband(guest=key, wristband="AAAA"))
        wait_for("Ann to spread", lambda: (guest := second.client.guest(key)) and guest.wristband)
    second, site = spa.start("door-2", more=OTHER_KEY), spa.enter_context(connect(spa.file("desk")))
    first.ask(commands.SetGuest(guest=key, name="Anne"))

    for on in (True, False):
        assert site.order(commands.Lockdown(on=on)).is_complete and second.status.lockdown == on
    assert site.order(commands.BlockWristband(guest="Anne")).is_complete
    assert second.tap("AAAA")["reason"] == "blocked_wristband"
    assert site.order(commands.SetConsent(guest="Anne", recognition=False, training=True)).is_complete
    assert second.client.guest(key).strides == 0
    assert site.order(commands.Erase(guest="Anne")).confirmed == ["door-1", "door-2"]
    assert names(second.client) == []


def test_the_end_of_a_lockdown_is_not_passed_on_over_a_newer_lockdown(spa):
    spa.start("door-1", **BARE)
    second, site = spa.start("door-2", more=OTHER_KEY, **BARE), spa.enter_context(connect(spa.file("desk")))
    overtaken = Confirmation(site._way)
    site.order(commands.Lockdown())
    outcome = overtaken.complete(commands.Lockdown(on=False), "door-1", Outcome(["door-1"], []))
    assert outcome.unconfirmed == ["door-2"] and second.status.lockdown


def test_a_door_that_is_off_is_named_until_it_has_the_order(spa):
    desk, first = ("--config", spa.file("desk")), spa.start("door-1", **BARE)
    with spa.unit("door-2", **BARE):
        key = welcome(first.client, "Ann", "AAAA")
    solegate("consent", "Ann", "--training", *desk)
    for words in (("lockdown",), ("wristband", "block", "Ann"), ("consent", "Ann", "--no-training"), ("erase", "Ann")):
        done = solegate(*words, *desk, check=False)
        assert done.returncode == (0 if words[0] == "consent" else 1)
        assert "at door-1" in done.stdout and "Not yet confirmed by door-2." in done.stderr
    assert f"solegate erase {key}" in done.stderr
    second = spa.start("door-2", **BARE)
    assert "at door-1, door-2" in solegate("erase", key, *desk).stdout
    wait_for("the lockdown to spread", lambda: second.status.lockdown)


def test_a_retired_unit_is_not_waited_for(spa):
    spa.start("door-1", **BARE)
    with spa.unit("door-2", **BARE):
        pass
    desk = spa.file("desk")
    desk.write_text(desk.read_text().replace("retired_units = []", 'retired_units = ["door-2"]'))
    assert "The site is locked down" in solegate("lockdown", "--config", desk).stdout


def test_a_unit_that_is_out_of_touch_obeys_and_does_not_speak_for_the_site(spa):
    spa.stop_broker()
    door = spa.start("door-1", online=False, **BARE)
    done = solegate("lockdown", "--config", spa.folder / "door-1/unit.toml", check=False)
    assert (done.returncode, done.stdout) == (1, "Locked down only at door-1.\n") and door.status.lockdown


def test_a_lone_unit_is_the_whole_site(tmp_path):
    (settings := tmp_path / "unit.toml").write_text('site = "spa"\nunit = "door-1"\n')
    solegate("wristband", "assign", "Ann", "AAAA", "--config", settings)
    for words in (("lockdown",), ("wristband", "block", "Ann"), ("erase", "Ann")):
        assert "at door-1." in solegate(*words, "--config", settings).stdout


def test_an_erasure_names_a_model_that_only_another_unit_knows(spa):
    first = spa.start("door-1", **BARE)
    second = spa.start("door-2")
    welcome(first.client, "walker-100", "AAAA")  # as the model's cohort are labelled
    wait_for("the guest to spread", lambda: names(second.client))
    said = solegate("erase", "walker-100", "--unit", "door-1", "--config", spa.file("desk")).stdout
    assert f"model {second.status.model}" in said


@pytest.mark.parametrize(
    ("confirmed", "unconfirmed", "is_complete"),
    [(["door-1", "door-2"], [], True), (["door-1"], [], True), (["door-1"], ["door-2"], False), ([], [], False)],
    ids=["all confirm", "it knows no other", "one does not", "release 0.1 cannot tell"],
)
def test_at_a_unit_the_reply_s_lists_decide(spa, monkeypatch, confirmed, unconfirmed, is_complete):
    def ask(_config, command, _on_progress):
        if isinstance(command, commands.Guests):
            return results.GuestPage(guests=[], next=None)
        return results.Erased(guest_key="ab" * 16, models=[], confirmed=confirmed, unconfirmed=unconfirmed)

    monkeypatch.setattr(local_socket, "ask", ask)
    with connect(spa.settings("door-1")) as site:
        outcome = site.order(commands.Erase(guest="ab" * 16))
    assert (outcome.unconfirmed, outcome.is_complete) == (unconfirmed, is_complete)
