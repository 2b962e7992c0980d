import math

import pytest

from solegate.runtime.clock import DAY_S, EARLIEST_S, Clock, SystemTime

NOW_S, YEAR_S = 1.8e9, 365 * DAY_S


class Machine(dict):
    """A unit's two clocks, and its store."""

    set = dict.__setitem__

    def __init__(self, error_s=0, synchronised=True):
        self.true_s, self.error_s, self.synchronised = NOW_S, error_s, synchronised
        self.start()

    def start(self):
        booted_s = self.true_s
        steady, wall = lambda: self.true_s - booted_s, lambda: self.true_s + self.error_s
        self.clock = Clock(SystemTime(wall, steady, lambda: self.synchronised), self)

    def run(self, seconds=1):
        self.true_s += seconds
        self.clock.check()

    def restart(self, off_s=60):
        self.clock.save()
        self.true_s += off_s
        self.start()

    @property
    def state(self):
        """How many days the unit's time is out, whether it is trusted, and whether things may be deleted by it."""
        return round((self.clock.now_s() - self.true_s) / DAY_S), self.clock.trusted, self.clock.is_proven


@pytest.fixture
def machine():
    machine = Machine()
    assert machine.state == (0, True, False)
    machine.run(DAY_S)
    assert machine.state == (0, True, True)
    return machine


def test_a_night_without_power_leaves_the_time_proven_and_a_winter_does_not(machine):
    machine.restart(off_s=DAY_S / 2)
    assert machine.state == (0, True, True)
    machine.restart(off_s=120 * DAY_S)
    assert machine.state == (0, True, False)
    machine.run(DAY_S / 2), machine.restart(off_s=DAY_S / 2), machine.run(DAY_S / 2)
    assert machine.state == (0, True, True)


def test_a_wrong_time_after_a_restart_deletes_nothing_and_is_given_up_as_soon_as_it_is_mended(machine):
    machine.error_s = 100 * DAY_S
    machine.restart(), machine.run(), machine.restart()
    assert machine.state == (100, True, False)
    machine.error_s = 0
    machine.run()
    assert machine.state == (0, True, False)


@pytest.mark.parametrize("years", [-0.5, 3])
def test_a_jump_is_believed_only_after_a_day_and_proven_after_another(machine, years):
    machine.error_s = years * YEAR_S
    machine.run()
    assert machine.state == (0, False, False) and "jumped" in machine.clock.doubt
    machine.restart()
    assert machine.state == (0, False, False)
    machine.run(DAY_S)
    assert machine.state == (round(years * 365), True, False)
    machine.run(DAY_S)
    assert machine.clock.is_proven


def test_a_jump_is_believed_at_once_if_a_unit_with_a_proven_time_agrees():
    machine = Machine(error_s=-50 * DAY_S)
    machine.error_s = 0
    machine.run()
    machine.clock.hear_peer(machine.true_s, is_proven=False)
    assert machine.state == (-50, False, False)
    machine.clock.hear_peer(machine.true_s, is_proven=True)
    assert machine.state == (0, True, True)


@pytest.mark.parametrize(("error_days", "days_out"), [(0, 0), (-3000, -1), (3000, -1)])
def test_after_a_day_off_an_unsynchronised_clock_is_used_if_it_can_be_right(machine, error_days, days_out):
    machine.synchronised, machine.error_s = False, error_days * DAY_S
    machine.restart(off_s=DAY_S)
    assert machine.state == (days_out, False, False)
    machine.clock.hear_peer(machine.true_s, is_proven=False)
    assert machine.state == (0, False, False)


def test_a_running_unit_that_loses_its_time_server_counts_on(machine):
    machine.synchronised, machine.error_s = False, 9 * DAY_S
    machine.run(DAY_S)
    assert machine.state == (0, False, False)


@pytest.mark.parametrize("synchronised", [False, True])
def test_a_new_unit_whose_clock_lies_in_the_past_does_not_know_the_time_until_another_tells_it(synchronised):
    machine = Machine(error_s=-8 * YEAR_S, synchronised=synchronised)
    assert (machine.clock.is_known, machine.clock.now_s()) == (False, EARLIEST_S)
    machine.clock.hear_peer(machine.true_s, is_proven=True)
    assert (machine.clock.is_known, machine.state) == (True, (0, False, False))


def test_a_new_units_clock_is_not_used_if_the_site_is_known_to_be_further_on():
    machine = Machine(error_s=-30 * DAY_S, synchronised=False)
    assert machine.clock.is_known
    machine.clock.note_past(machine.true_s - DAY_S)
    machine.restart()
    assert not machine.clock.is_known


def test_no_leap_moves_the_time_that_a_unit_has_witnessed(machine):
    assert machine.clock.witnessed_s(30) == -math.inf
    machine.run(40 * DAY_S)
    machine.error_s = 200 * DAY_S
    machine.restart(off_s=0), machine.run(2 * DAY_S)
    assert machine.state == (200, True, True)
    assert machine.clock.witnessed_s(30) == pytest.approx(machine.true_s - 30 * DAY_S)


def test_a_unit_that_began_on_a_time_ahead_follows_its_mended_clock_on_any_units_word():
    machine = Machine(error_s=100 * DAY_S)
    machine.error_s = 0
    machine.run()
    machine.clock.hear_peer(machine.true_s, is_proven=False)
    assert machine.state == (0, True, False)


def test_a_time_that_was_learnt_from_another_unit_outlasts_a_restart(machine):
    machine.synchronised, machine.error_s = False, -3000 * DAY_S
    machine.restart(off_s=5 * DAY_S)
    machine.clock.hear_peer(machine.true_s, is_proven=False)
    machine.restart()
    assert machine.state == (0, False, False)
