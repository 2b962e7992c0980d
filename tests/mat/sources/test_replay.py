from threading import Event

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.recording import write_recording
from solegate.mat.sources.replay import Replay
from solegate_tools.simulator.doorway import Doorway

COUNTS = Doorway(0).idle(2.01)


class Impatient(Event):
    """Notes how long it was asked to wait, and does not."""

    longest_s = 0

    def wait(self, timeout):
        self.longest_s = max(self.longest_s, timeout)
        return self.is_set()


@pytest.fixture
def path(tmp_path):
    write_recording(tmp_path / "idle.wav", COUNTS, Geometry())
    return tmp_path / "idle.wav"


@pytest.mark.parametrize(("speed", "due_s"), [(0, 0), (0.001, 2010)])
def test_every_scan_is_played_when_it_is_due(path, speed, due_s):
    replay, stop = Replay(path, Geometry(), speed), Impatient()
    np.testing.assert_array_equal(np.concatenate([block.counts for block in replay.read(stop)]), COUNTS)
    assert stop.longest_s == pytest.approx(due_s, rel=0.01)
    assert replay.health() == {"recording": "idle.wav", "played_s": 2}


def test_it_stops_when_told(path):
    blocks = Replay(path, Geometry(), 0).read(stop := Event())
    next(blocks)
    stop.set()
    assert not list(blocks)


def test_a_recording_of_another_mat_is_refused_before_it_is_played(path):
    with pytest.raises(SolegateError, match="176 channels"):
        Replay(path, Geometry().thinned(58), 1)
