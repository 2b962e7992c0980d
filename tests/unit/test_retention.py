import pytest

from solegate.control import commands
from solegate.unit.clock import DAY_S
from solegate_tools.rehearsal import wait_for
from tests.support.spa import Calendar, enrol, in_days


def strides_held(door):
    return {guest.guest: guest.strides > 0 for guest in door.ask(commands.Guests()).guests}


@pytest.fixture
def calendar(spa):
    """Of a door at which Ann's pass ends tomorrow, and Cy's never."""
    calendar = Calendar()
    with spa.unit("door-1", calendar=calendar) as door:
        enrol(door.contact, "Ann", 1)
        enrol(door.contact, "Cy", 3)
        door.ask(commands.SetPass(guest="Ann", valid_until=in_days(1)))
        wait_for("delivery", lambda: door.status.delivered_seq == 2)
    return calendar


def test_biometrics_go_a_day_after_the_pass_everywhere_and_the_journal_after_thirty(spa, calendar):
    calendar.passed_s = 1.9 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        assert strides_held(door) == {"Ann": True, "Cy": True}
    calendar.passed_s = 2.1 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        assert (strides_held(door), door.status.first_seq) == ({"Ann": False, "Cy": True}, 1)
        other = spa.start("door-2")
        wait_for("the other door to agree", lambda: strides_held(other) == {"Ann": False, "Cy": True})
    calendar.passed_s = 30.1 * DAY_S
    with spa.unit("door-1", calendar=calendar) as door:
        assert [message["type"] for message in door.journal()] == ["biometrics_dropped"]


@pytest.mark.parametrize(("years", "synchronised"), [(3, True), (-3, True), (3, False)])
def test_a_clock_in_doubt_ends_no_pass_and_purges_nothing(spa, calendar, years, synchronised):
    calendar.error_s, calendar.synchronised = years * 365 * DAY_S, synchronised
    door = spa.start("door-1", calendar=calendar)
    assert (door.admits(1), door.status.first_seq, door.status.clock_trusted) == ("Ann", 1, False)
    assert any("clock" in warning for warning in door.status.warnings)
