from solegate.door.lights import STATES, VERDICTS, Lights
from solegate.door.lock import Lock, Switches
from solegate.door.settings import DoorSettings

SHUT, OPEN = Switches(), Switches(door_open=True)


def new_lock():
    return Lock(DoorSettings(open_s=3, longer_open_s=10, held_s=20), now=-5)


def test_a_short_opening_does_not_cut_a_longer_one():
    lock = new_lock()
    assert not lock.is_released(0)
    lock.release(0, longer=True)
    lock.release(1)
    assert [lock.is_released(now) for now in (9.9, 10)] == [True, False]


def test_a_guest_passing_raises_no_alarm_even_at_the_last_moment():
    lock = new_lock()
    lock.release(0)
    assert lock.watch(OPEN, 3.5) + lock.watch(OPEN, 9) + lock.watch(SHUT, 10) == []


def test_a_door_that_opens_while_locked_was_forced():
    lock = new_lock()
    assert [lock.watch(*step) for step in [(OPEN, 1), (OPEN, 99), (SHUT, 100)]] == [
        ["door_forced"],
        [],
        ["door_closed"],
    ]


def test_a_door_that_is_open_at_the_start_was_not_forced():
    lock = new_lock()
    assert [lock.watch(OPEN, now) for now in (-4.9, 16)] == [[], ["door_held"]]


def test_a_door_is_held_from_when_the_lock_came_back():
    lock = new_lock()
    lock.release(0, longer=True)
    steps = [(OPEN, 1), (OPEN, 29), (OPEN, 31), (OPEN, 32), (SHUT, 33)]
    assert [lock.watch(*step) for step in steps] == [[], [], ["door_held"], [], ["door_closed"]]


def test_a_stuck_exit_button_releases_once_and_forces_nothing():
    lock, pressed = new_lock(), Switches(exit_pressed=True)
    assert lock.watch(pressed, 0) == ["exit_button"]
    assert lock.is_released(2)
    assert lock.watch(pressed._replace(door_open=True), 8) == []
    assert not lock.is_released(8)


def test_fire_releases_the_door_for_as_long_as_it_lasts():
    lock = new_lock()
    assert lock.watch(Switches(fire=True), 0) == ["fire"]
    assert lock.watch(Switches(fire=True, door_open=True), 500) == []
    assert lock.is_released(500)
    assert lock.watch(OPEN, 900) == ["fire_cleared"]
    assert not lock.is_released(900)
    assert lock.watch(OPEN, 921) == ["door_held"]


def test_one_stray_reading_changes_no_switch():
    assert SHUT.debounced(SHUT, OPEN) == SHUT.debounced(OPEN, SHUT) == SHUT
    assert SHUT.debounced(OPEN, OPEN) == OPEN


def test_a_verdict_ends_busy_but_not_a_fault():
    for state, after in [("busy", "-"), ("fault", "r")]:
        lights = Lights()
        lights.show(state, 0)
        lights.show("accept", 0)
        assert [lights.lit(now, alarm=False, released=False) for now in (0, 4)] == ["gb", after]


def test_no_two_signals_differ_by_colour_alone():
    patterns = [*VERDICTS.values(), *STATES.values()]
    assert len({pattern.translate(str.maketrans("gar", "xxx")) for pattern in patterns}) == len(patterns)
