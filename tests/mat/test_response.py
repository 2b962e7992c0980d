from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.response.learner import ResponseLearner
from solegate.mat.response.learnt import LearntResponse
from solegate.mat.stream import Block
from solegate_tools.simulator import odd
from solegate_tools.simulator.built import BuiltDoorway
from solegate_tools.simulator.walker import Walker
from tests.support.crossings import detect, force_error

GUESTS = 20
MIDDLE = 50  # a sensor of the first mat that most feet touch


@cache
def enrolled(person, crosstalk=0):
    reception = BuiltDoorway(100 + person, crosstalk=crosstalk)
    crossings = detect(*(reception.walk(Walker(person)) for _ in range(5)))
    return [crossing.stride for crossing in crossings if crossing.stride]


class Mat:
    """A detector and its learner, at a door that admits every stride."""

    def __init__(self, door):
        self.door, self.detector = door, Detector(Geometry())
        self.learner = ResponseLearner(self.detector, LearntResponse(geometry=Geometry()))
        self.detector.judged.subscribe(lambda _, footfalls: self.learner.note_crossing(footfalls))

    @property
    def response(self):
        return self.detector.response

    def walk(self, person):
        (crossing,) = self.detector.feed(Block(self.door.walk(Walker(person))))
        return crossing.stride

    def admit(self, people, weight=1):
        for person in people:
            if stride := self.walk(person):
                first, second = (replace(step, force_n=step.force_n * weight) for step in stride.steps)
                stride = replace(stride, first=first, second=second)
                self.learner.note_guest(str(person), stride, self.response, enrolled(person))


def guests(rounds):
    return [*range(GUESTS)] * rounds


def test_a_good_mat_is_left_alone():
    mat = Mat(BuiltDoorway(0))
    mat.admit(guests(3))
    assert mat.response.scale == pytest.approx(1, abs=0.05)
    assert (mat.response.crosstalk, mat.response.spread) == (0, 0)
    assert not mat.learner.is_learning


def test_the_level_of_each_mat_is_learnt():
    mat = Mat(BuiltDoorway(0, level=0.8))
    mat.door.gain[88:] *= 0.8
    mat.admit(range(3))
    assert mat.learner.is_learning
    mat.admit(guests(2))
    assert mat.response.level == pytest.approx([0.8, 0.64], rel=0.05)
    assert not mat.learner.is_learning


def test_uneven_discs_are_evened_out():
    mat, even = Mat(BuiltDoorway(0, unevenness=0.25)), BuiltDoorway(0)
    even.gain[:] = 1

    def error():
        walks = [odd.barefoot(Walker(50 + n), np.random.default_rng(n), Geometry()) for n in range(10)]
        strides = [mat.detector.feed(Block(mat.door.play(treads)))[0].stride for treads in walks]
        return np.mean([force_error(*walked, even) for walked in zip(strides, walks, strict=True) if walked[0]])

    before = error()
    mat.admit(guests(6))
    assert error() < 0.6 * before


def test_a_weak_disc_is_learnt_and_so_is_its_replacement():
    mat = Mat(BuiltDoorway(0))
    mat.door.gain[MIDDLE] = 0.35
    mat.admit(guests(5))
    assert mat.response.gain[0, MIDDLE] == pytest.approx(0.35, abs=0.12)
    mat.door.gain[MIDDLE] = 1
    mat.admit(guests(3))
    assert mat.response.gain[0, MIDDLE] == pytest.approx(1, abs=0.3)


def test_a_dead_disc_is_not_taken_for_a_weak_one_nor_filled_in_by_its_neighbours():
    mat = Mat(BuiltDoorway(0, crosstalk=-0.03))
    mat.door.break_sensor(MIDDLE, "dead")
    mat.learner.note_enrolments(enrolled(0) + enrolled(1))
    mat.admit(guests(3))
    assert mat.response.crosstalk < -0.02
    assert mat.response.gain[0, MIDDLE] == pytest.approx(1, abs=0.05)
    assert mat.detector.faults() == {MIDDLE: "dead"}


def test_a_cover_that_spreads_the_load_is_undone():
    mat = Mat(BuiltDoorway(0, spread=0.02))
    mat.admit(guests(1))
    assert mat.response.spread > 0.004


@pytest.mark.parametrize(
    ("here", "at_reception", "removed"),
    [(0.03, 0, 0.03), (-0.03, 0, -0.03), (0.03, 0.03, 0), (-0.03, -0.03, 0), (0.04, 0.02, 0.02), (0, 0.03, 0)],
)
def test_crosstalk_is_learnt_from_strangers_and_what_the_enrolments_lack_is_removed(here, at_reception, removed):
    mat = Mat(BuiltDoorway(0, crosstalk=here))
    for stranger in range(50, 56):
        mat.walk(stranger)
    assert mat.learner.learnt().crosstalk == pytest.approx(here, abs=0.004)
    assert mat.response.crosstalk == 0
    mat.learner.note_enrolments([stride for person in range(3) for stride in enrolled(person, at_reception)])
    assert mat.response.crosstalk == pytest.approx(removed, abs=0.005)


def test_one_laden_regular_steers_nothing_alone_or_among_others():
    mat = Mat(BuiltDoorway(0))
    mat.admit([0] * 30, weight=1.4)
    assert (mat.response.scale == 1).all()
    for person in range(1, 12):
        mat.admit([person])
        mat.admit([0] * 3, weight=1.4)
    assert mat.response.scale == pytest.approx(1, abs=0.05)


def test_strangers_and_a_few_guests_leave_nothing_of_their_prints():
    mat = Mat(BuiltDoorway(0, level=0.8, unevenness=0.2))
    blank = mat.learner.learnt()
    for stranger in range(50, 60):
        mat.walk(stranger)
    mat.admit(range(4))
    assert mat.learner.learnt() == blank.model_copy(update={"crossings": 14, "comparisons": 4})
