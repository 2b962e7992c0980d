"""A site in the middle of an update: door-1 still runs release 0.1.0, and door-2 runs today's program."""

import json

import pytest

from solegate.config import load_config
from solegate_tools.site.local_site import wait_for
from tests.support.cohorts import walks
from tests.support.released import BANDS, PASSPHRASE, UNLIMITED, terms, today, wait_until_quiet

FAR = "2900-01-01T00:00:00.000Z"
FURTHER = "2901-01-01T00:00:00.000Z"
QUIET_S = 3  # a unit answers a difference within a second or so


@pytest.fixture
def doors(site, released):
    with site.run(released, "door-1") as old, site.run(today, "door-2") as new:
        yield old, new


def agree(old, new):
    """Wait until both hold the same guests, passes apart. Returns them as today's unit has them."""

    def gist(door):
        fields = ("guest_key", "wristband", "wristband_blocked", "strides", "scans", "recognition", "training")
        return {name: [guest[field] for field in fields] for name, guest in door.guests().items()}

    wait_for("the rosters to agree", lambda: gist(old) == gist(new))
    return new.guests()


def is_locked_down(door):
    return door.ask("status")["lockdown"]


def openings(door):
    return sum(each.get("type") == "door_opened" for each in door.journal())


def test_changes_at_either_door_reach_the_other(site, doors):
    old, new = doors
    assert len(agree(old, new)) == 7
    site.check_captures(today, "Ann", *site.at("door-2"))

    new.ask("assign_wristband", guest="Hal", wristband="0010")  # with no pass
    new.ask("set_guest", customer="C-1", name="Ivy", wristband="0011", passes=[{"valid_until": FAR}])
    new.ask("edit_pass", customer="C-1", valid_from=FAR, valid_until=FURTHER)
    new.ask("set_guest", customer="C-2", name="Jo", wristband="0012", passes=[{"doors": ["door-2"]}])
    new.ask("block_wristband", guest="Bo")
    new.ask("erase", guest="Cy")
    before = agree(old, new)
    wait_for("the renewal", lambda: old.guests()["Ivy"]["valid_until"] == FURTHER)
    bands = BANDS | {"Hal": "0010", "Ivy": "0011", "Jo": "0012", "Max": "0021"}
    assert old.tap("0010") == new.tap("0010") == "no_pass"
    assert old.admitted(bands) == {"Ann", "Flo", "Ivy"}
    assert new.admitted(bands) == {"Ann", "Flo", "Ivy", "Jo", "Zoë Müller"}

    old.ask("pass", guest="Hal", doors=["door-2"])
    old.ask("assign_wristband", guest="Max", wristband="0021")
    old.ask("block_wristband", guest="Ivy")
    old.ask("consent", guest="Ann", recognition=False)
    old.ask("erase", guest="Flo")
    after = agree(old, new)
    wait_for("the pass", lambda: new.guests()["Hal"]["passes"])
    assert after["Ivy"] == before["Ivy"] | {"wristband_blocked": True}
    assert after["Ann"]["strides"] == 0 and [terms(each) for each in after["Max"]["passes"]] == [UNLIMITED]
    assert old.admitted(bands) == {"Ann", "Max"}
    assert new.admitted(bands) == {"Ann", "Hal", "Jo", "Max", "Zoë Müller"}

    for first, second in ((old, new), (new, old)):
        first.ask("lockdown")
        wait_for("the lockdown", lambda door=second: is_locked_down(door))
        assert second.tap(BANDS["Ann"]) == "lockdown"
        second.ask("lockdown", on=False)
        wait_for("its end", lambda door=first: not is_locked_down(door))


def test_changes_made_apart_merge_and_the_rosters_settle(site, released):
    roster = site.wire("door-3", f"solegate-roster/spa/{load_config(site.file('desk')).site_cipher.fingerprint}/#")
    today("restore", site.folder / "backup", "--passphrase", PASSPHRASE, *site.at("door-2"))  # the same guests
    with site.run(today, "door-2") as new:
        new.ask("set_guest", guest=new.guests()["Bo"]["guest_key"], customer="C-1", passes=[{"valid_until": FAR}])
        new.ask("edit_pass", customer="C-1", valid_from=FAR, valid_until=FURTHER)
        new.ask("assign_wristband", guest="Hal", wristband="0010")
        new.ask("pass", guest="Flo", valid_until=FAR)
        new.ask("erase", guest="Cy")
        for command in (("wristband", "block", "Bo"), ("pass", "Flo", "--door", "door-1"), ("pass", "Cy")):
            released(*command, *site.at("door-1"))  # in its store, while it is stopped

        with site.run(released, "door-1") as old:
            guests = agree(old, new)
            wait_until_quiet(roster, QUIET_S)
            assert "Cy" not in guests and guests["Hal"]["passes"] == []
            assert (guests["Bo"]["customer"], guests["Bo"]["wristband_blocked"]) == ("C-1", True)
            assert len(guests["Bo"]["passes"]) == 2
            assert terms(old.guests()["Flo"]) == terms(new.guests()["Flo"]) != UNLIMITED
            assert old.ask("status")["faults"] == new.ask("status")["faults"] == []
    assert any("/record/" in topic for topic, _ in roster.heard)


def test_todays_desk_commands_the_old_unit(site, doors):
    old, new = doors
    through_old, opened = (*site.at_desk, "--unit", "door-1"), openings(old)
    today("open", *through_old)
    assert (openings(old), openings(new)) == (opened + 1, 0)

    today("wristband", "block", "Bo", *through_old)
    assert "at door-1, door-2" in today("erase", "Flo", *through_old).stdout
    assert "Flo" not in agree(old, new)
    assert old.tap(BANDS["Bo"]) == new.tap(BANDS["Bo"]) == "blocked_wristband"

    today("lockdown", *through_old)
    wait_for("the lockdown", lambda: is_locked_down(new))
    assert old.tap(BANDS["Ann"]) == new.tap(BANDS["Ann"]) == "lockdown"
    today("lockdown", "--off", *through_old)
    assert old.tap(BANDS["Ann"]) == "wristband"


def test_the_old_desk_commands_todays_unit(site, released, doors):
    old, new = doors
    through_new = (*site.at_desk, "--unit", "door-2")
    assert json.loads(released("status", "--json", *through_new).stdout)["guests"] == 7
    released("open", *through_new)
    assert openings(new) == 1

    released("enrol", "Hal", *(row.path for row in walks(site.folder, [2], 5)), *through_new)
    released("wristband", "assign", "Hal", "0010", *through_new)
    assert agree(old, new)["Hal"]["strides"] == 5
    assert old.tap("0010") == new.tap("0010") == "no_pass"
    released("pass", "Hal", "--until", "2900-01-01", "--door", "door-2", *through_new)
    released("wristband", "block", "Bo", *through_new)
    released("consent", "Ann", "--training", *through_new)
    assert "door-1, door-2" in released("erase", "Flo", *through_new).stdout
    assert new.admitted(BANDS | {"Hal": "0010"}) == {"Ann", "Hal", "Zoë Müller"}

    guests = released.guests(*through_new)
    assert guests.keys() == agree(old, new).keys() and guests["Ann"]["training"]["given"]
    assert "guest_changed" in released("log", *through_new).stdout
    site.check_captures(released, "Ann", *through_new)
    assert "7 guests" in released("backup", site.folder / "new", "--passphrase", PASSPHRASE, *through_new).stdout
    released("lockdown", *through_new)
    assert new.tap(BANDS["Ann"]) == "lockdown"
