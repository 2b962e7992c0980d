"""Changes at units that cannot hear each other, and orders that some have not heard."""

import shutil
from contextlib import closing

import pytest

from solegate.config import load_config
from solegate.protocol import commands
from solegate.store.store import Store
from solegate_tools.client import local_socket
from solegate_tools.client.site import reach
from solegate_tools.site.local_site import wait_for
from tests.support.processes import start_unit
from tests.support.spa import enrol, in_days, refusal, welcome


@pytest.fixture
def doors(spa):
    doors = [spa.start(name, model=None) for name in ("door-1", "door-2")]
    welcome(doors[0], "Ann", "AAAA")
    wait_for("both to know her", lambda: all(door.status.guests and door.status.caught_up for door in doors))
    return doors


def conflicts(door):
    return [(event["guest"], event["detail"]["fact"]) for event in door.events("conflict")]


def test_an_order_names_the_units_that_have_it_and_those_that_do_not(spa, doors):
    near, far = doors
    with spa.unit("door-3", model=None) as third:
        wait_for("it to catch up", lambda: third.status.caught_up and third.status.guests)
        for order in (commands.Lockdown(), commands.BlockWristband(guest="Ann")):
            done = near.ask(order)
            assert (done.confirmed, done.unconfirmed) == (["door-1", "door-2", "door-3"], [])
            assert near.ask(order) == done
        assert third.status.lockdown and len(far.events("wristband_blocked")) == 1
    done = near.ask(commands.Erase(guest="Ann"))
    assert (done.confirmed, done.unconfirmed, far.status.guests) == (["door-1", "door-2"], ["door-3"], 0)


def test_of_changes_made_apart_the_stricter_holds_and_a_person_is_asked_to_look(spa, doors):
    near, far = doors
    spa.stop_broker()
    far.ask(commands.Lockdown()), far.ask(commands.Lockdown(on=False)), near.ask(commands.Lockdown())
    far.ask(commands.BlockWristband(guest="Ann"))
    near.ask(commands.AssignWristband(guest="Ann", wristband="BBBB", replace=True))
    enrol(far.client, "Ann", 1, add_pass=None), near.ask(commands.SetConsent(guest="Ann", recognition=False))
    (
        far.ask(commands.EditPass(guest="Ann", valid_until=in_days(9))),
        near.ask(commands.EditPass(guest="Ann", companions=1)),
    )
    spa.start_broker()
    expected = {(None, "lockdown"), ("Ann", "wristband"), ("Ann", "recognition"), ("Ann", "pass")}
    wait_for("each to report them once", lambda: all(len(conflicts(door)) == 4 for door in doors))
    for door in doors:
        (ann,) = door.client.guests()
        assert (set(conflicts(door)), door.status.lockdown) == (expected, True)
        assert (ann.wristband, ann.wristband_blocked, ann.strides, ann.companions) == ("BBBB", True, 0, 0)
        assert ann.valid_until and ann.conflicts == ["pass", "wristband", "recognition"]
    far.ask(commands.AssignWristband(guest="Ann", wristband="BBBB"))
    assert far.ask(commands.Lockdown(on=False)).unconfirmed == []
    wait_for("her wristband", lambda: near.client.guests()[0].conflicts == ["pass", "recognition"])
    assert near.tap("BBBB")["decision"] == "accept"


def test_one_wristband_or_customer_id_given_to_two_guests_works_for_neither_and_is_reported(spa, doors):
    near, far = doors
    welcome(near, "Bo", "AAAA")  # handed on, which is no conflict
    wait_for("Bo", lambda: far.status.guests == 2)
    spa.stop_broker()
    for door, name in zip(doors, ("Cy", "Dee"), strict=True):
        door.ask(commands.SetGuest(name=name, customer="C-1", wristband="CCCC", passes=[{}]))
    spa.start_broker()
    wait_for("the reports", lambda: len(conflicts(near)) >= 2 <= len(conflicts(far)))
    assert [sorted(guest.conflicts) for guest in near.client.guests(customer="C-1")] == [["customer", "wristband"]] * 2
    assert sorted(conflicts(near)) == [("Dee", "customer"), ("Dee", "wristband")]
    assert (near.tap("CCCC")["reason"], refusal(near, commands.EditPass(customer="C-1"))) == (
        "ambiguous",
        "ambiguous_guest",
    )


def test_two_units_under_one_name_say_so(spa):
    settings = spa.settings("door-1", model=None, mat=False)
    twin = shutil.copytree(settings.parent, spa.folder / "twin") / "unit.toml"
    for path in (settings, twin):
        spa.callback(start_unit(path).kill)
    wait_for("the units", lambda: all(load_config(path).socket.exists() for path in (settings, twin)))

    def faults():
        return {fault.part: fault.cause for fault in local_socket.ask(load_config(twin), commands.Status()).faults}

    assert "Another unit is also called door-1" in wait_for("the cause", lambda: faults().get("name"))
    assert local_socket.ask(load_config(twin), commands.Lockdown()).unconfirmed == ["door-1"]


def test_a_lockdown_that_release_one_still_owed_the_site_is_given_again(spa):
    settings = spa.settings("door-1", model=None)
    with reach(settings, None) as stopped:
        stopped.ask(commands.Guests())
    config = load_config(settings)
    with closing(Store.open(config.state_dir, config.store_key)) as store:
        store.database.set("lockdown_is_owed", True)
    other = spa.start("door-2", model=None)
    spa.start("door-1", model=None)
    wait_for("the lockdown to spread", lambda: other.status.lockdown)


def test_a_command_that_waited_does_not_undo_an_order_that_came_after_it(spa, units):
    units.start("door-1", "door-2")
    server, near = spa.wire(), spa.desk("door-2")
    key = welcome(near, "Ann", "AAAA")
    near.ask(commands.SetConsent(guest=key, training=True))  # by its reply, door-1 knows her
    units.freeze("door-1")
    for number in range(100):
        server.publish("solegate/spa/door-1/command/set_guest", {"id": str(number), "name": f"guest {number}"})
    server.publish("solegate/spa/door-1/command/assign_wristband", {"id": "old", "guest": key, "wristband": "AAAA"})
    near.ask(commands.BlockWristband(guest=key))
    units.thaw("door-1")
    (reply,) = wait_for("its reply", lambda: [each for each in server.messages("reply") if each["id"] == "old"])
    assert reply["code"] == "changed_meanwhile" and near.guest(key).wristband_blocked


def test_an_order_outlasts_a_power_cut_of_the_broker_and_of_every_unit_that_had_it(spa):
    store = spa.site / "broker/mosquitto.db"
    with spa.unit("door-1", model=None) as door:
        wait_for("it to catch up", lambda: door.status.caught_up)
        for name in ("Ann", "Beth"):
            welcome(door, name, name * 2)
        wait_for("the broker to have them", lambda: len(spa.retained_roster()) == 2)
        assert not store.exists()
        door.ask(commands.Erase(guest="Ann"))
        wait_for("the broker to save", store.exists)
        spa.broker.kill()
    spa.stop_broker()
    spa.start_broker()
    new = spa.start("door-2", model=None)
    wait_for("it to catch up", lambda: new.status.caught_up)
    assert [guest.guest for guest in new.client.guests()] == ["Beth"]
