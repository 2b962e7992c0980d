import numpy as np
import pytest

from solegate.mat.geometry import Geometry
from solegate.mat.prints import prints_of, shares
from solegate.mat.stride import Step

DENSE = Geometry().denser(2)


def oval(centre_mm=(0, 0), angle=0.0, frames=60, geometry=DENSE):
    """Bears 600 N, evenly in time."""
    x, y = (geometry.sensors_mm - centre_mm).T
    across, along = x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)
    force = np.exp(-((across / 30) ** 2) - (along / 70) ** 2)
    return Step(np.tile(600 * geometry.cover * force / force.sum(), (frames, 1)).astype(np.float32))


def test_shares_average_over_parts_of_frames():
    assert shares(np.array([0, 1.5, 3]), 3) @ [3, 6, 12] == pytest.approx([4, 10])


@pytest.mark.parametrize("angle", [-0.3, 0, 0.2])
def test_the_frame_follows_the_foot(angle):
    prints = prints_of([oval((15, -20), angle)], DENSE)
    toes_mm = np.array([15, -20]) + 100 * np.array([np.sin(angle), np.cos(angle)])
    sensor = np.linalg.norm(DENSE.sensors_mm - toes_mm, axis=1).argmin()
    assert prints.angle[0] == pytest.approx(angle, abs=0.01)
    assert prints.place_mm[0, sensor] == pytest.approx([0, 100], abs=DENSE.pitch_mm * 0.6)


def test_only_the_stance_time_tells_a_slow_step_from_a_quick_one():
    prints = prints_of([oval(frames=50), oval(frames=100)], DENSE)
    assert prints.pressure_kpa[0] == pytest.approx(prints.pressure_kpa[1], abs=1e-3)
    assert prints.stance_s[1] == pytest.approx(2 * prints.stance_s[0])


def test_a_lingering_toe_does_not_stretch_the_stance():
    step = oval()
    lingering = Step(np.vstack([step.force_n, 0.01 * step.force_n[:15]]))
    plain_s, lingering_s = prints_of([step, lingering], DENSE).stance_s
    assert lingering_s == pytest.approx(plain_s, rel=0.01)


@pytest.mark.parametrize("geometry", [Geometry(), DENSE])
def test_the_load_is_the_whole_force_on_any_mat(geometry):
    assert prints_of([oval(geometry=geometry)], geometry).load_n[0, 10] == pytest.approx(600, rel=1e-3)
