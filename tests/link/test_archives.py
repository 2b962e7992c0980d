"""Guests without biometrics, and tombstones, lie at the broker in one message for each bucket."""

import secrets
from types import SimpleNamespace

import pytest

from solegate.config import load_config
from solegate.link.fetched import LOOSE
from solegate.protocol import commands
from solegate.roster.archive import Archive
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, names, welcome

GUESTS = LOOSE + 10


@pytest.fixture
def door(spa, monkeypatch):
    """All of its guests are in one bucket."""
    monkeypatch.setattr(
        "solegate.roster.lookup.secrets", SimpleNamespace(token_hex=lambda _: f"ab{secrets.token_hex(15)}")
    )
    door = spa.start("door-1", model=None)
    wait_for("it to catch up", lambda: door.status.caught_up)
    return door


def fill(door):
    enrol(door.client, "Ann", 1)
    return [welcome(door, f"guest {number}", f"{number:04}") for number in range(GUESTS)]


def archive(spa):
    cipher = load_config(spa.file("desk")).site_cipher
    heard = spa.wire("door-3", "solegate-roster/+/+/archive/+").heard
    return next((Archive.from_bytes(cipher.open(payload, topic)) for topic, payload in heard), Archive())


def test_a_new_unit_gets_everyone_from_the_archive_and_an_erased_guest_neither_stays_there_nor_returns(spa, door):
    keys = fill(door)
    with spa.unit("door-2", model=None) as away:
        wait_for("the archive", lambda: len(archive(spa).records) >= LOOSE and away.status.guests == GUESTS + 1)
        wait_for("the loose records to go", lambda: len(spa.retained_roster()) <= 1 + GUESTS - LOOSE)
    door.ask(commands.Erase(guest=keys[0]))
    wait_for("the tombstone in her place", lambda: archive(spa).tombstones == keys[:1])
    assert archive(spa).records.keys() == set(keys[1:])
    wait_for("only Ann to be loose", lambda: len(spa.retained_roster()) == 1)
    door.ask(commands.BlockWristband(guest=keys[1]))
    for other in (spa.start("door-2", model=None), spa.start("door-3", model=None)):
        wait_for("the same guests", lambda other=other: other.client.guests() == door.client.guests())
        assert "guest 0" not in names(other.client) and other.tap("0001")["reason"] == "blocked_wristband"


def test_no_archive_stands_in_for_records_once_a_unit_of_release_one_is_heard_of(spa, door):
    fill(door)
    wait_for("the archive", lambda: archive(spa).records and len(spa.retained_roster()) < LOOSE)
    old = spa.wire("door-2", "nothing")
    old.publish("solegate/spa/door-2/status", door.status.model_dump(exclude={"protocol"}), retain=True)
    old.publish(f"solegate-roster/spa/{door.status.site_key}/digest/ab", b"it lacks them", retain=True)
    wait_for("every record by itself", lambda: len(spa.retained_roster()) == GUESTS + 1)


def test_a_new_unit_does_not_unfold_the_archive_for_a_dead_unit_of_which_only_a_last_will_is_left(spa, door):
    fill(door)
    wait_for("the archive", lambda: archive(spa).records and len(spa.retained_roster()) < LOOSE)
    spa.wire("door-2", "nothing").publish("solegate/spa/door-2/status", {"state": "offline"}, retain=True)
    new = spa.start("door-3", model=None)
    wait_for("it to catch up", lambda: new.status.caught_up and new.status.guests == GUESTS + 1)
    assert len(spa.retained_roster()) < LOOSE
