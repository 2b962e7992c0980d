import numpy as np
import pytest

from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.crossings import detect, outcomes

MIDDLE = 50  # a sensor of the first mat that most feet touch


@pytest.fixture
def detector():
    return Detector(Geometry())


def crowd(door, people):
    return [door.walk(Walker(person)) for person in range(people)]


@pytest.mark.parametrize("how", ["stuck", "noisy"])
def test_a_broken_channel_is_found_in_the_rest_before_one_stride(how, detector):
    door = Doorway(0)
    door.break_sensor(88 + MIDDLE, how)
    (crossing,) = detect(door.walk(Walker(0)), detector=detector)
    assert detector.faults() == {88 + MIDDLE: how}
    assert (crossing.stride.first.dead, crossing.stride.second.dead) == (set(), {MIDDLE})
    assert not crossing.stride.second.force_n[:, MIDDLE].any()


@pytest.mark.parametrize("how", ["stuck", "noisy"])
def test_a_channel_that_breaks_and_mends_makes_no_crossing(how, detector):
    sound, broken = Doorway(0), Doorway(0)
    broken.break_sensor(MIDDLE, how)
    broken.offset[MIDDLE] = 2047 if how == "stuck" else 0
    assert not detect(sound.idle(2), broken.idle(3), detector=detector)
    assert detector.faults() == {MIDDLE: how}
    assert not detect(sound.idle(4), detector=detector)
    assert not detector.faults()
    assert outcomes(detect(sound.walk(Walker(0)), detector=detector)) == [("in", None)]


def test_a_dead_disc_is_found_from_the_prints_and_forgiven_when_it_answers(detector):
    door = Doorway(0)
    door.break_sensor(MIDDLE, "dead")
    crossings = detect(*crowd(door, 60), detector=detector)
    assert detector.faults() == {MIDDLE: "dead"}
    assert crossings[-1].stride.first.dead == {MIDDLE}
    door.gain[MIDDLE] = 1
    detect(*crowd(door, 8), detector=detector)
    assert not detector.faults()


def test_a_wandering_channel_is_noisy(detector):
    door = Doorway(0)
    counts = door.idle(15)
    counts[1600:, MIDDLE] += (60 * np.sin(np.arange(len(counts) - 1600) / 100)).astype(np.int16)
    detect(counts, detector=detector)
    assert detector.faults() == {MIDDLE: "noisy"}
    assert outcomes(detect(door.walk(Walker(0)), detector=detector)) == [("in", None)]


def test_a_mat_that_shakes_for_minutes_is_reported_and_a_fidgeting_guest_is_not(detector):
    door = Doorway(0)
    shaking = door.idle(1)
    shaking[:, :20] += (60 * np.sin(np.arange(1600) * 2 * np.pi * 3 / 1600)).astype(np.int16)[:, None]
    detect(door.idle(1), *[shaking] * 60, detector=detector)
    assert not detector.faults()
    detect(*[shaking] * 250, detector=detector)
    assert detector.faults() == dict.fromkeys(range(20), "noisy")


def test_an_adc_that_does_not_answer_is_dead_at_once_and_nothing_on_it_is_scored(detector):
    door, chip = Doorway(0), frozenset(range(32, 48))
    detect(door.idle(1), detector=detector)
    counts = door.walk(Walker(0))
    counts[:, list(chip)] = 0
    crossings = detect(*(Block(part, failed_channels=chip) for part in np.array_split(counts, 50)), detector=detector)
    assert detector.faults() == dict.fromkeys(chip, "dead")
    assert outcomes(crossings) == [("in", "sensor_fault")]
    assert outcomes(detect(door.idle(6), door.walk(Walker(0)), detector=detector)) == [("in", None)]
    assert not detector.faults()


def test_a_sound_mat_has_no_faults(detector):
    for counts in crowd(Doorway(0, hum_counts=20), 60):
        detector.feed(Block(counts))
        assert not detector.faults()


def test_a_mat_that_reads_nothing_at_all_is_stuck(detector):
    detect(np.zeros((4800, 176), np.int16), detector=detector)
    assert detector.faults() == dict.fromkeys(range(176), "stuck")
