import pytest

from solegate.protocol import commands
from solegate.runtime.clock import DAY_S
from solegate_tools.client.backup import restore_backup, write_backup
from solegate_tools.client.site import reach
from solegate_tools.site.local_site import wait_for
from tests.support.spa import Calendar, enrol, in_days, names, welcome

PASSPHRASE = "correct horse battery"


def strides_held(door):
    return {guest.guest: guest.strides > 0 for guest in door.client.guests()}


def a_round_later(spa, door):
    """Retention has had its turn by the time that the unit has beaten twice more."""
    beats = spa.wire("door-3", f"solegate-roster/spa/units/alive/{door.config.unit}")
    wait_for("two beats", lambda: len(beats.heard) >= 2)


@pytest.fixture
def calendar(spa):
    """Of a door at which Ann's pass ends today, Bo's tomorrow, and Cy's never."""
    calendar = Calendar()
    with spa.unit("door-1", calendar=calendar) as door:
        wait_for(
            "it to catch up", lambda: spa.wire(pattern="solegate/spa/+/status").messages("status")[-1]["caught_up"]
        )
        for person, (name, days) in enumerate({"Ann": 0.5, "Bo": 1.5, "Cy": None}.items(), 1):
            enrol(door.client, name, person, add_pass={"valid_until": days and in_days(days)})
        wait_for("delivery", lambda: door.status.delivered_seq == 6)
    return calendar


def test_biometrics_go_a_day_after_the_pass_the_journal_after_thirty_and_the_guest_after_ninety(spa, calendar):
    door, other = (spa.start(name, calendar=calendar) for name in ("door-1", "door-2"))
    welcome(door, "Dee", "DDDD", valid_until=in_days(10))
    door.ask(commands.SetGuest(name="Eve, who never bought a pass"))
    calendar.passed_s = 2.4 * DAY_S
    wait_for("the purge at both", lambda: strides_held(door).get("Ann") is strides_held(other).get("Ann") is False)
    assert (strides_held(door)["Bo"], strides_held(door)["Cy"], door.status.first_seq) == (True, True, 1)
    calendar.passed_s = 30.1 * DAY_S
    wait_for("the journal's purge", lambda: door.status.first_seq >= 7)
    assert "enrolled" not in {message["type"] for message in door.journal()} and door.status.guests == 5
    calendar.passed_s = 91 * DAY_S
    wait_for("two to be forgotten", lambda: names(door.client) == names(other.client) == ["Bo", "Cy", "Dee"])
    operators = {event["detail"]["operator"] for unit in (door, other) for event in unit.events("erased")}
    assert operators == {"retention", None}


def test_no_guest_is_forgotten_while_a_unit_is_away_with_a_renewal(spa, calendar):
    door = spa.start("door-1", calendar=calendar)
    with spa.unit("door-2", calendar=calendar) as other:
        wait_for("the guests", lambda: other.status.guests == 3 and other.status.caught_up)
    with reach(spa.settings("door-2"), None) as stopped:
        stopped.ask(commands.EditPass(guest="Ann", valid_until=in_days(400)))
    calendar.passed_s = 95 * DAY_S
    wait_for("the purge", lambda: not strides_held(door)["Ann"])
    a_round_later(spa, door)
    assert names(door.client) == ["Ann", "Bo", "Cy"]
    spa.start("door-2", calendar=Calendar(error_s=95 * DAY_S))
    wait_for("Bo alone to be forgotten", lambda: strides_held(door) == {"Ann": True, "Cy": True})


def test_a_new_door_with_a_wrong_clock_does_not_purge_the_site(spa, calendar):
    wrong = Calendar(error_s=1000 * DAY_S)
    with spa.unit("door-2", calendar=wrong) as second:
        wait_for("it to catch up", lambda: second.status.caught_up)
        a_round_later(spa, second)
        first = spa.start("door-1", calendar=calendar)
        wait_for("the warning", lambda: any("from that of door-1" in warning for warning in second.status.warnings))
        a_round_later(spa, second)
        assert all(strides_held(second).values()) and all(strides_held(first).values())


def test_a_clock_that_was_wrong_for_days_forgets_nobody_and_a_backup_undoes_its_purge(spa, calendar):
    with spa.unit("door-1", calendar=calendar) as door:
        wait_for("it to catch up", lambda: door.status.caught_up)
        door.ask(commands.EditPass(guest="Ann", valid_until=in_days(60)))
        door.ask(commands.EditPass(guest="Bo", valid_until=in_days(60)))
        write_backup(spa.folder / "backup", PASSPHRASE, door.client)
        for given in (False, True):
            door.ask(commands.SetConsent(guest="Bo", recognition=given))
    calendar.error_s = 200 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        a_round_later(spa, door)
        assert strides_held(door)["Ann"]
        calendar.passed_s = 2 * DAY_S
        wait_for("the purge", lambda: not strides_held(door)["Ann"])
        calendar.error_s = 0
        wait_for("the jump to be seen", lambda: not door.status.clock_trusted)
        calendar.passed_s = 3.1 * DAY_S
        wait_for("the time to be right", lambda: door.status.clock_trusted)
        restore_backup(spa.folder / "backup", PASSPHRASE, door.client)
        assert strides_held(door) == {"Ann": True, "Bo": False, "Cy": True}, "Bo's went by a withdrawal"


@pytest.mark.parametrize(("years", "synchronised"), [(3, True), (-0.5, True), (3, False)])
def test_a_clock_in_doubt_ends_no_pass_and_purges_nothing(spa, calendar, years, synchronised):
    calendar.error_s, calendar.synchronised = years * 365 * DAY_S, synchronised
    door = spa.start("door-1", calendar=calendar)
    assert (door.admits(1), door.status.first_seq, door.status.clock_trusted) == ("Ann", 1, False)
    assert any("clock" in warning for warning in door.status.warnings)


def test_a_new_door_that_does_not_know_the_time_opens_on_no_pass_that_has_an_end_until_another_tells_it(spa):
    with spa.unit("door-1", model=None) as first:
        for name, days in (("Ann", -0.1), ("Bo", 1), ("Cy", None)):
            welcome(first, name, name * 2, valid_until=days and in_days(days))
        wait_for("the broker to have them", lambda: len(spa.retained_roster()) == 3)
    door = spa.start("door-2", model=None, calendar=Calendar(error_s=-8 * 365 * DAY_S, synchronised=False))
    wait_for("the guests", lambda: door.status.guests == 3)
    assert [door.tap(name * 2)["reason"] for name in ("Ann", "Bo", "Cy")] == ["no_clock", "no_clock", "wristband"]
    spa.start("door-1", model=None)
    wait_for("the time", lambda: any("another unit's time" in warning for warning in door.status.warnings))
    assert [door.tap(name * 2)["reason"] for name in ("Ann", "Bo")] == ["expired", "wristband"]


def test_an_empty_unit_at_an_empty_broker_does_not_prove_a_wrong_time_for_the_site(spa, calendar):
    spa.stop_broker(keep_store=False)
    spa.start_broker()
    calendar.error_s = 100 * DAY_S
    empty = spa.start("door-2", calendar=calendar)
    a_round_later(spa, empty)
    door = spa.start("door-1", calendar=calendar)
    wait_for("the guests", lambda: empty.status.guests == 3)
    a_round_later(spa, door)
    assert all(strides_held(door).values()) and all(strides_held(empty).values())


def test_a_new_site_deletes_the_biometrics_of_its_own_guests_without_waiting_a_day(spa):
    settings = {"model": None, "more": "privacy = { biometrics_days = 0 }"}
    with spa.unit("door-1", **settings) as door:
        enrol(door.client, "Ann", 1, add_pass={"valid_until": in_days(-0.1)})
    door = spa.start("door-1", calendar=Calendar(), **settings)
    wait_for("the purge", lambda: not strides_held(door)["Ann"])
