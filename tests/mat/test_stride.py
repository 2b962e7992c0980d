from dataclasses import replace

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.mat.weight import is_laden
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.crossings import detect


@pytest.fixture
def stride():
    stride = detect(Doorway(0).walk(Walker(0)))[0].stride
    return replace(stride, second=replace(stride.second, dead=frozenset({0, 3})))


def test_storing_loses_nothing_and_takes_about_two_kilobytes(stride):
    back = Stride.from_bytes(data := stride.to_bytes())
    assert len(data) < 3000
    assert back.geometry == stride.geometry
    for before, after in zip(stride.steps, back.steps, strict=True):
        np.testing.assert_array_equal(before.force_n, after.force_n, strict=True)
        assert (before.start_s, before.dead) == (after.start_s, after.dead)


def test_damage_is_noticed(stride):
    data = stride.to_bytes()
    flipped = [data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :] for at in range(20, len(data), 97)]
    for damaged in [b"", data[:5], data[:-1], b"XX" + data[2:], *flipped]:
        with pytest.raises(SolegateError, match="damaged"):
            Stride.from_bytes(damaged)


def test_a_newer_format_is_read_unless_it_says_otherwise(stride):
    data = stride.to_bytes()
    assert Stride.from_bytes(b"ST\x02\x01" + data[4:]).second.dead == {0, 3}
    with pytest.raises(SolegateError, match="newer format"):
        Stride.from_bytes(b"ST\x02\x02" + data[4:])


def test_dead_sensors_keep_their_places_when_turned_or_thinned(stride):
    sparse = Geometry().thinned(30)
    assert stride.turned().second.dead == {87, 84}
    assert [sparse.only[sensor] for sensor in stride.thinned(sparse).second.dead] == [3]
    np.testing.assert_array_equal(stride.thinned(sparse).first.force_n, stride.first.force_n[:, list(sparse.only)])


def test_a_carried_child_shows_as_weight():
    door, alone, laden = Doorway(0), [], []
    for walker in map(Walker, range(40)):
        usual = [door.stride(walker) for _ in range(5)]
        alone.append(is_laden(door.stride(walker), usual))
        laden.append(is_laden(door.stride(walker.carrying(18)), usual))
    assert np.mean(alone) <= 0.05
    assert np.mean(laden) >= 0.75
