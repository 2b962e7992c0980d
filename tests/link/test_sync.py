import shutil

import pytest

from solegate.errors import SolegateError
from solegate.packing import pack
from solegate.protocol import commands
from solegate_tools.client.backup import restore_backup, write_backup
from solegate_tools.client.site import reach
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, names, solegate, strides_of

PASSPHRASE = "correct horse battery"


def until_it_knows(door, *guests):
    wait_for(f"{door.config.unit} to know {guests}", lambda: names(door.client) == sorted(guests))
    wait_for("the templates", lambda: door.status.mat.guests == len(guests))


def test_a_guest_enrolled_at_one_unit_passes_at_another_and_at_one_that_comes_when_all_are_off(spa):
    with spa.unit("door-1"), spa.unit("door-2") as second:
        enrol(spa.desk("door-1"), "Ann", 1)
        until_it_knows(second, "Ann")
        assert second.admits(1) == "Ann"
    third = spa.start("door-3")
    until_it_knows(third, "Ann")
    assert third.admits(1) == "Ann"


def test_the_broker_sees_neither_a_name_nor_a_stride_in_the_roster(spa):
    spy, door = spa.wire("door-3", "solegate-roster/#"), spa.start("door-1")
    enrol(door.client, "Annabel Quist", 1)
    (sealed,) = wait_for("her record", lambda: [payload for topic, payload in spy.heard if "/record/" in topic])
    assert len(sealed) > 5000 and b"Annabel" not in sealed and b"ST\x01\x01" not in sealed


def test_changes_made_apart_are_all_kept(spa):
    first, second = spa.start("door-1"), spa.start("door-2")
    enrol(first.client, "Ann", 1)
    until_it_knows(second, "Ann")
    spa.stop_broker()
    first.ask(commands.SetPass(guest="Ann", companions=2))
    second.ask(commands.AssignWristband(guest="Ann", wristband="AAAA"))
    second.ask(commands.Lockdown())
    spa.start_broker()

    def view(door):
        (ann,) = door.ask(commands.Guests()).guests
        return ann.companions, ann.wristband, door.status.lockdown

    wait_for("both to agree", lambda: view(first) == view(second) == (2, "AAAA", True))
    assert len(first.events("lockdown")) == 1


def test_erasure_reaches_a_door_that_was_off_and_survives_old_backups(spa):
    first, backup, state = spa.start("door-1"), spa.folder / "backup", spa.folder / "door-2/state"
    with spa.unit("door-2") as second:
        key = enrol(first.client, "Ann", 1).guest_key
        enrol(first.client, "Cy", 3)
        until_it_knows(second, "Ann", "Cy")
        wait_for("it to catch up", lambda: second.status.caught_up)
        write_backup(backup, PASSPHRASE, second.client)
    shutil.copytree(state, spa.folder / "copy")
    said = solegate("erase", "Ann", "--config", spa.file("desk"), check=False)
    assert said.returncode == 1 and "Not yet confirmed by door-2" in said.stderr

    with spa.unit("door-2") as second:
        until_it_knows(second, "Cy")
        assert [event["detail"]["key"] for event in second.events("erased")] == [key]
        journal = second.status.journal
        restore_backup(backup, PASSPHRASE, second.client)
        assert (names(second.client), second.admits(1)) == (["Cy"], None) and second.status.journal != journal

    for how in ("a backup onto a new card", "a copy of the old files"):
        spa.stop_broker()
        shutil.rmtree(state)
        if "copy" in how:
            (spa.folder / "copy").rename(state)
        else:
            with reach(spa.settings("door-2"), None) as stopped:
                restore_backup(backup, PASSPHRASE, stopped)
        with spa.unit("door-2", online=False) as second:
            assert second.walk(1)["reason"] == "catching_up", how
            spa.start_broker()
            wait_for("it to catch up", lambda: not any("restored" in warning for warning in second.status.warnings))
            until_it_knows(second, "Cy")
            assert (second.admits(1), second.admits(3)) == (None, "Cy"), how


def test_erasure_leaves_nothing_at_the_broker(spa):
    door = spa.start("door-1")
    key = enrol(door.client, "Ann", 1).guest_key
    ((topic, sealed),) = wait_for("her record", spa.retained_roster).items()
    door.ask(commands.Erase(guest="Ann"))
    wait_for("her tombstone", lambda: len(spa.retained_roster()[topic]) < 120)
    spa.stop_broker()
    saved = (spa.site / "broker/mosquitto.db").read_bytes()
    assert key.encode() in saved and sealed[-64:] not in saved


def test_the_roster_heals_when_the_broker_loses_its_store(spa):
    with spa.unit("door-1") as first:
        for person in range(1, 21):
            first.ask(commands.AssignWristband(guest=f"guest {person}", wristband=f"{person:04}"))
        spa.stop_broker(keep_store=False)
        spa.start_broker()
        spy = spa.wire("door-3", "solegate-roster/#")
        wait_for("the roster", lambda: len({topic for topic, _ in spy.heard if "/record/" in topic}) == 20)
    second = spa.start("door-2")
    wait_for("a new door to know them", lambda: second.status.guests == 20)


@pytest.mark.parametrize("attack", ["replayed", "forged", "moved", "deleted"])
def test_a_tampered_record_changes_nothing_and_is_put_right(spa, attack):
    door, spy = spa.start("door-1"), spa.wire("door-3", "solegate-roster/#")

    def records():
        return [message for message in spy.heard if "/record/" in message[0]]

    for guest, band in (("Ann", "AAAA"), ("Bo", "BBBB")):
        door.ask(commands.AssignWristband(guest=guest, wristband=band))
    wait_for("both", lambda: len(dict(records())) == 2)
    key = door.ask(commands.BlockWristband(guest="Ann")).guest_key
    (topic, old), (_, other) = sorted(records()[:2], key=lambda message: key not in message[0])
    wait_for("the block", lambda: dict(records())[topic] != old)
    before = door.ask(commands.Guests())
    payload = {"replayed": old, "forged": old[:-1] + bytes([old[-1] ^ 1]), "moved": other, "deleted": b""}[attack]
    assert spy.publish(topic, payload, retain=True)
    wait_for("the repair", lambda: (topic, payload) in records()[2:] and dict(records())[topic] != payload)
    assert door.ask(commands.Guests()) == before
    second = spa.start("door-2")
    wait_for("a new door to get the true roster", lambda: second.ask(commands.Guests()) == before)


def test_a_wrong_site_key_shows_and_harms_nothing(spa):
    first = spa.start("door-1")
    enrol(first.client, "Ann", 1)
    second = spa.start("door-2", more=f'site_key = "{"ab" * 32}"')
    assert "door-1" in wait_for("the fault", lambda: second.faults.get("site key"))
    doctor = solegate("doctor", "--config", spa.folder / "door-2/unit.toml", check=False)
    assert doctor.returncode == 1 and "site key" in doctor.stdout
    assert (names(first.client), names(second.client)) == (["Ann"], [])


def test_a_lockdown_ordered_at_a_door_that_had_missed_others_still_holds(spa):
    with spa.unit("door-1") as first:
        wait_for("it to catch up", lambda: first.status.caught_up)
        for on in (True, False):
            assert not first.ask(commands.Lockdown(on=on)).only_here
    with reach(spa.settings("door-2"), None) as stopped:
        assert stopped.ask(commands.Lockdown()).only_here
    first, second = spa.start("door-1"), spa.start("door-2")
    wait_for("the lockdown to spread", lambda: first.status.lockdown)
    first.ask(commands.Lockdown(on=False))
    wait_for("its end to spread", lambda: not second.status.lockdown)


def test_an_erased_guest_returns_neither_by_a_replayed_enrolment_nor_by_their_key(spa):
    first, second = spa.start("door-1"), spa.start("door-2")
    command = first.client.with_captures(commands.Enrol(guest="Ann"), [pack(strides_of(1))])
    key = first.ask(command).guest_key
    first.ask(commands.Erase(guest="Ann"))
    assert first.ask(command).guest_key == key
    for again in (command, commands.AssignWristband(guest=key, wristband="AAAA")):
        with pytest.raises(SolegateError, match=r"sealed|erased"):
            second.ask(again)
    assert names(first.client) == []


def test_a_restored_unit_with_a_wrong_key_stays_shut(spa):
    first, wrong = spa.start("door-1"), f'site_key = "{"ab" * 32}"'
    wait_for("it to catch up", lambda: first.status.caught_up)
    enrol(first.client, "Ann", 1)
    write_backup(spa.folder / "backup", PASSPHRASE, first.client)
    with reach(spa.settings("door-2", more=wrong), None) as stopped:
        restore_backup(spa.folder / "backup", PASSPHRASE, stopped)
    spy, second = spa.wire("door-3", "solegate-roster/+/+/digest/+"), spa.start("door-2", more=wrong)
    wait_for("it to publish its own roster", lambda: len({topic for topic, _ in spy.heard}) == 2)
    wait_for("the fault", lambda: "site key" in second.faults)
    assert {second.walk(1)["reason"] for _ in range(5)} == {"catching_up"}
