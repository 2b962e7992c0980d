import numpy as np
import pytest

from solegate.kernel.steps import average_phases, expand_step, film, locate_feet
from solegate.mat.prints import shares


def sparse(rng, *shape):
    """Loads on about half of the sensors, which are the last axis."""
    return (rng.uniform(0, 50, shape) * (rng.random(shape[-1]) < 0.5)).astype(np.float32)


def test_a_step_is_the_running_sum_of_its_changes_and_never_negative():
    changes = np.array([[8, 8, -24], [1, 32767, 32767]], "<i2")
    force = expand_step(changes.tobytes(), bytes([0, 1, 0, 1]), frames=3, quantum=0.5)
    assert force.T.tolist() == [[0, 0, 0], [4, 8, 0], [0, 0, 0], [0.5, 16384, 32767.5]]


@pytest.mark.parametrize("sensors", [3, 88])
def test_phases_agree_with_numpy(sensors):
    rng = np.random.default_rng(1)
    steps = [sparse(rng, frames, sensors) for frames in (1, 7, 70, 1000)] + [np.zeros((9, sensors), np.float32)]
    for step, means, duration in zip(steps, *average_phases(steps, sensors, 20, 0.005, 0.03), strict=True):
        impulse = np.r_[0, np.cumsum(step.sum(axis=1, dtype=float) + 1e-6)]
        first, last = np.interp(impulse[-1] * np.array([0.005, 0.995]), impulse, np.arange(len(impulse)))
        edges = first + (last - first) * np.linspace(-0.03, 1.03, 21)
        np.testing.assert_allclose(means, shares(edges, len(step)) @ step, atol=1e-2)
        assert duration == pytest.approx(edges[-1] - edges[0], rel=1e-5)


def test_a_foot_is_located_by_its_middle_and_its_long_axis():
    along = np.array([np.sin(0.3), np.cos(0.3)])
    sensors_mm = np.array([[20, -10] + each * along for each in (-100, 0, 100)] + [[500, 500]])
    (angle,), (place_mm,) = locate_feet(np.array([[[9, 0, 4, 0], [1, 5, 9, 0]]]), sensors_mm)
    assert angle == pytest.approx(0.3, abs=1e-4)
    np.testing.assert_allclose(place_mm[:3], [[0, -100], [0, 0], [0, 100]], atol=0.01)


@pytest.mark.parametrize(("sensors", "across", "along"), [(5, 1, 2), (88, 5, 11), (200, 6, 13)])
def test_a_film_agrees_with_numpy(sensors, across, along):
    rng = np.random.default_rng(2)
    pressure, place_mm = sparse(rng, 3, 20, sensors), rng.uniform(-90, 90, (3, sensors, 2))
    exposures, points_mm = rng.random((3, 20, 7)), (np.linspace(-60, 60, across), np.linspace(-90, 90, along))
    levels = exposures.swapaxes(1, 2) @ pressure
    levels[:, 4] = pressure.max(axis=1)
    bells = [np.exp(-0.5 * ((place_mm[..., axis, None] - points_mm[axis]) / 25) ** 2) for axis in (0, 1)]
    expected = 0.5 * np.einsum("nfs,nsx,nsy->nfxy", np.sqrt(levels), *bells)
    found = film(pressure, place_mm, exposures, 4, points_mm, blur_mm=25, gain=0.5)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def test_arrays_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="not those of the loaded sensors"):
        expand_step(bytes(5), bytes([1]), frames=3, quantum=1)
    for step in (np.ones((5, 7)), np.ones((0, 8))):
        with pytest.raises(ValueError, match="expected steps of 8 sensors"):
            average_phases([step], 8, 20, 0, 0)
    with pytest.raises(ValueError, match="cannot locate"):
        locate_feet(np.ones((1, 20, 8)), np.ones((7, 2)))
    with pytest.raises(ValueError, match="cannot film"):
        film(np.ones((1, 20, 8)), np.ones((1, 8, 2)), np.ones((1, 20, 3)), 3, (np.ones(2), np.ones(2)), 1, 1)
