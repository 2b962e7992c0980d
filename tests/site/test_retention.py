import pytest

from solegate.protocol import commands
from solegate.runtime.clock import DAY_S
from solegate_tools.site.local_site import wait_for
from tests.support.spa import Calendar, enrol, in_days


def strides_held(door):
    return {guest.guest: guest.strides > 0 for guest in door.ask(commands.Guests()).guests}


@pytest.fixture
def calendar(spa):
    """Of a door at which Ann's pass ends today, Bo's tomorrow, and Cy's never."""
    calendar = Calendar()
    with spa.unit("door-1", calendar=calendar) as door:
        for person, (name, days) in enumerate({"Ann": 0.5, "Bo": 1.5, "Cy": None}.items(), 1):
            enrol(door.client, name, person)
            door.ask(commands.SetPass(guest=name, valid_until=days and in_days(days)))
        wait_for("delivery", lambda: door.status.delivered_seq == 9 and door.status.caught_up)
    return calendar


def test_biometrics_go_a_day_after_the_pass_everywhere_and_the_journal_after_thirty(spa, calendar):
    calendar.passed_s = 2.4 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        wait_for("the purge", lambda: not strides_held(door)["Ann"])
        assert (strides_held(door), door.status.first_seq) == ({"Ann": False, "Bo": True, "Cy": True}, 1)
        with spa.unit("door-2", calendar=calendar) as other:
            wait_for("the other door to agree", lambda: strides_held(other) == strides_held(door))
    calendar.passed_s = 30.1 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        wait_for("the purge", lambda: door.status.first_seq == 10)
        assert {message["type"] for message in door.journal()} == {"guest_changed", "biometrics_dropped"}


def test_a_new_door_with_a_wrong_clock_does_not_purge_the_site(spa, calendar):
    first, wrong = spa.start("door-1", calendar=calendar), Calendar()
    wrong.error_s = 1000 * DAY_S
    for _start in range(2):
        with spa.unit("door-2", calendar=wrong) as second:
            wait_for("it to catch up", lambda: second.status.caught_up)
            wait_for(
                "a tick", lambda: spa.wire(pattern="solegate/spa/door-2/status").messages("status")[-1]["caught_up"]
            )
            assert any("from that of door-1" in warning for warning in second.status.warnings)
            assert all(strides_held(second).values()) and all(strides_held(first).values())


@pytest.mark.parametrize(("years", "synchronised"), [(3, True), (-3, True), (3, False)])
def test_a_clock_in_doubt_ends_no_pass_and_purges_nothing(spa, calendar, years, synchronised):
    calendar.error_s, calendar.synchronised = years * 365 * DAY_S, synchronised
    door = spa.start("door-1", calendar=calendar)
    assert (door.admits(1), door.status.first_seq, door.status.clock_trusted) == ("Ann", 1, False)
    assert any("clock" in warning for warning in door.status.warnings)
