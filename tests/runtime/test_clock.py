import pytest

from solegate.runtime.clock import DAY_S, Clock, SystemTime

NOW_S, YEAR_S = 1.8e9, 365 * DAY_S


class Machine:
    def __init__(self, wall_s=NOW_S, synchronised=True):
        self.up_s, self.boot_s, self.synchronised = 0, wall_s, synchronised
        self.time = SystemTime(lambda: self.boot_s + self.up_s, lambda: self.up_s, lambda: self.synchronised)


def test_an_unsynchronised_clock_counts_on_from_the_time_last_trusted():
    machine = Machine(wall_s=0, synchronised=False)
    clock = Clock(machine.time, NOW_S)
    machine.up_s = 60
    assert (clock.now_s(), clock.doubt) == (NOW_S + 60, "is not synchronised")
    machine.boot_s, machine.synchronised = NOW_S + 7 * DAY_S, True
    clock.check()
    assert (clock.now_s(), clock.trusted) == (NOW_S + 7 * DAY_S + 60, True)


def test_a_unit_that_never_trusted_a_time_uses_the_systems_and_says_so():
    clock = Clock(Machine(synchronised=False).time, None)
    assert (clock.now_s(), clock.trusted) == (NOW_S, False)


@pytest.mark.parametrize("years", [-3, 3])
def test_a_jump_is_believed_only_after_a_day(years):
    machine = Machine()
    clock = Clock(machine.time, None)
    machine.boot_s += years * YEAR_S
    clock.check()
    assert clock.now_s() == NOW_S and "jumped" in clock.doubt
    assert not Clock(machine.time, NOW_S).trusted, "nor after a restart"
    machine.up_s = DAY_S
    clock.check()
    assert clock.trusted and clock.now_s() == NOW_S + years * YEAR_S + DAY_S
