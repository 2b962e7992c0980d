from dataclasses import replace

import numpy as np
import pytest

from solegate.mat.features import Features
from solegate.mat.prints import prints_of
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.plda import FEATURES

pytestmark = pytest.mark.parametrize("features", [Features(), FEATURES])


@pytest.fixture
def stride():
    return Doorway(0).stride(Walker(1))


def test_mirrored_features_are_those_of_the_mirrored_print(stride, features):
    measure, mirrored = features.measure, features.mirrored
    prints = prints_of(stride.steps, stride.geometry)
    in_mirror = replace(prints, place_mm=prints.place_mm * np.float32([-1, 1]), angle=-prints.angle)
    assert mirrored(measure(prints)) == pytest.approx(measure(in_mirror), abs=1e-4)
    assert abs(mirrored(measure(prints)) - measure(prints)).max() > 1


def test_a_step_measures_the_same_alone(stride, features):
    together = features.measure(prints_of(stride.steps, stride.geometry))
    assert (together.shape, together.dtype) == ((2, features.width), np.float32)
    assert features.measure(prints_of([stride.second], stride.geometry))[0] == pytest.approx(together[1], abs=1e-4)
