import numpy as np
import pytest

from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.recording import write_recording
from solegate.mat.stream import Block
from solegate_tools.simulator import odd
from solegate_tools.simulator.built import BuiltDoorway
from solegate_tools.simulator.walker import Walker
from tests.support.crossings import detect, force_error, outcomes
from tests.support.recordings import read_strides

TRODDEN = [37, 50, 88 + 40, 88 + 51]


def crowd(door, people):
    return [door.walk(Walker(person)) for person in range(people)]


@pytest.mark.parametrize(("backwards", "error"), [(TRODDEN, 0.04), (range(0, 176, 2), 0.1), (range(176), 0.04)])
def test_the_first_stride_on_backwards_discs_is_read_whole(backwards, error, tmp_path):
    """Where half are backwards, the faintest touches pass for crosstalk until the discs are known."""
    door, sound = BuiltDoorway(0, backwards=backwards), BuiltDoorway(0)
    for person in range(6):
        treads = odd.barefoot(Walker(person), door.rng, door.geometry)
        write_recording(tmp_path / "walk.wav", door.play(treads), door.geometry)
        (stride,) = read_strides(tmp_path / "walk.wav", door.geometry)
        assert force_error(stride, treads, sound) < error


def test_backwards_discs_are_remembered_never_called_dead_and_forgotten_when_rewired():
    door, detector = BuiltDoorway(0, backwards=TRODDEN), Detector(Geometry())
    assert outcomes(detect(*crowd(door, 50), detector=detector)) == [("in", None)] * 50
    assert detector.polarity.backwards.tolist() == TRODDEN
    assert not detector.faults()
    door.gain[TRODDEN[0]] *= -1
    assert outcomes(detect(*crowd(door, 15), detector=detector)) == [("in", None)] * 15
    assert detector.polarity.backwards.tolist() == TRODDEN[1:]


def test_a_foot_that_pauses_on_known_backwards_discs_is_still_on_the_mat():
    door, detector = BuiltDoorway(0, backwards=range(176)), Detector(Geometry())
    detector.polarity.signs[:] = -1
    force_n = np.zeros((100, 176), np.float32)
    force_n[:, 50] = np.interp(np.arange(100), [50, 60], [0, 100])
    detector.feed(Block(door.sense(force_n)[:-32]))
    assert detector.force_n[50] == pytest.approx(100, rel=0.2)


def test_negative_crosstalk_is_neither_a_backwards_disc_nor_a_lifted_load():
    detector = Detector(Geometry())
    assert outcomes(detect(*crowd(BuiltDoorway(0, crosstalk=-0.04), 15), detector=detector)) == [("in", None)] * 15
    assert not len(detector.polarity.backwards)


def test_a_load_that_is_lifted_and_put_back_is_no_step_on_backwards_discs():
    door, detector = BuiltDoorway(0), Detector(Geometry())
    force_n = np.zeros((400, 176), np.float32)
    force_n[50:120, [36, 37, 38, 39, 40, 41]] = -60 * np.hanning(70)[:, None]
    assert not detect(*[door.sense(force_n)] * 3, detector=detector)
    assert not len(detector.polarity.backwards)
