from itertools import groupby

from solegate.door.lock import Lock, Switches
from solegate.door.settings import DoorSettings, TurnstileSettings
from solegate.door.turnstile import PassageContact, Pulses


def passages(contact, readings):
    """Readings 5 ms apart, in which # is closed."""
    return sum(contact.watch(reading == "#", at * 0.005) for at, reading in enumerate(readings))


def test_a_contact_that_bounces_is_one_passage_and_one_reading_is_enough():
    rest = "." * 40
    assert passages(PassageContact(), f"{rest}#.#..######..#.#{rest}#{rest}") == 2


def test_a_contact_that_is_closed_from_the_start_is_no_passage_but_stuck():
    contact = PassageContact()
    assert (passages(contact, "#" * 2100), contact.is_stuck) == (0, True)
    contact.watch(False, 11)
    assert not contact.is_stuck


def test_pulses_stay_whole_and_apart_however_late_the_turns_come():
    pulses = Pulses(TurnstileSettings(), PassageContact())
    pulses.add(2, 0)
    levels = []
    for now in (0, 0.1, 0.7, 0.75, 1.01, 1.2, 1.32, 1.4, 1.7, 2.1, 2.5, 3):
        if now == 1.2:
            pulses.add(1, now)
        levels.append(pulses.is_on(now))
    runs = [(level, len(list(run))) for level, run in groupby(levels)]
    assert runs == [(True, 2), (False, 2), (True, 2), (False, 2), (True, 1), (False, 3)]


def test_a_pulse_waits_for_the_rotor_and_is_dropped_if_that_takes_long():
    contact = PassageContact()
    pulses = Pulses(TurnstileSettings(), contact)
    contact.watch(True, 0)
    pulses.add(1, 0)
    assert [pulses.is_on(now) for now in (0.2, 0.3, 1)] == [False, True, False]
    pulses.add(1, 1)
    contact.watch(True, 5)
    assert not pulses.is_on(6)


def test_the_exit_button_does_not_release_a_turnstile_inwards():
    lock = Lock(DoorSettings(turnstile={}), 0)
    assert (lock.watch(Switches(exit_pressed=True), 1), lock.is_released(1)) == (["exit_button"], False)
