import numpy as np
import pytest
from scipy import ndimage

from solegate.mat import paper
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Step, Stride
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker

GEOMETRY = Geometry()


def step_of(tread, geometry=GEOMETRY):
    return Step(tread.on_mat(0, geometry))


def feet_of(seed):
    return Walker(seed).stride(np.random.default_rng(seed))


def test_each_sensor_is_a_disc_where_the_geometry_puts_it():
    pressure = np.zeros(88, np.float32)
    pressure[25] = 3
    image = paper.sensor_image(pressure, GEOMETRY)
    rows, columns = np.nonzero(image == 3)
    assert image.shape == (420, 280)
    assert np.count_nonzero(image) == len(rows) == pytest.approx(np.pi * 13.5**2, rel=0.02)
    assert (columns.mean() - 140, rows.mean() - 210) == pytest.approx(GEOMETRY.sensors_mm[25], abs=0.5)


@pytest.mark.parametrize("geometry", [GEOMETRY, GEOMETRY.thinned(30), GEOMETRY.denser(1.5), Geometry(rows=20)])
def test_every_sensor_of_any_mat_is_in_the_image(geometry):
    image = paper.sensor_image(np.arange(1, geometry.per_mat + 1, dtype=np.float32), geometry)
    assert len(np.unique(image)) == geometry.per_mat + 1


@pytest.mark.parametrize("geometry", [GEOMETRY, GEOMETRY.thinned(30), GEOMETRY.denser(1.5), Geometry(rows=20)])
def test_smoothing_is_the_gaussian_of_the_discs(geometry):
    step = paper.accumulated_pressure(step_of(feet_of(0)[0], geometry))
    for pressure in (step, *np.eye(geometry.per_mat, dtype=np.float32)[[0, -1]]):  # a corner's disc is cut by the edge
        exact = ndimage.gaussian_filter(paper.sensor_image(pressure, geometry), paper.SIGMA_MM, mode="constant")
        assert abs(paper.smoothed_image(pressure, geometry) - exact).max() < 0.001 * exact.max()


def test_the_left_foot_comes_first_whichever_leads():
    for seed in range(20):
        left, right = map(step_of, feet_of(seed))
        for stride in (Stride(left, right, GEOMETRY), Stride(right, left, GEOMETRY)):
            assert [foot.step for foot in paper.footprints(stride)] == [left, right]


def test_alignment_undoes_where_and_how_a_foot_was_put_down():
    fine, (_, tread) = GEOMETRY.denser(4), feet_of(1)
    straight, askew = (paper.footprint(step_of(one, fine), fine) for one in (tread, tread.turned(10).moved(25, -30)))
    assert np.corrcoef(straight.image.ravel(), askew.image.ravel())[0, 1] < 0.6
    assert np.corrcoef(paper.align(straight).ravel(), paper.align(askew).ravel())[0, 1] > 0.97


def test_every_tenth_pixel_gives_the_distances_of_the_whole_image():
    first, second = (paper.footprints(Doorway(seed).stride(Walker(seed)))[0] for seed in range(2))
    sampled, whole = (mm * np.linalg.norm(paper.align(first, mm) - paper.align(second, mm)) for mm in (10, 1))
    assert sampled == pytest.approx(whole, rel=0.01)


def test_length_and_angle_end_the_features():
    fine, (left, right) = GEOMETRY.denser(4), feet_of(2)
    plain, long, askew = (
        paper.stride_features(Stride(step_of(left, fine), step_of(second, fine), fine))[2 * paper.SAMPLES :]
        for second in (right, right.moved(y_mm=40), right.turned(10))
    )
    assert plain[0] == pytest.approx(650, abs=15)
    assert long - plain == pytest.approx([40, 0], abs=3)
    assert abs(askew - plain)[1] == pytest.approx(10, abs=3)


@pytest.mark.parametrize("sensors", [0, 1, 2])
def test_a_step_that_a_sparse_mat_barely_feels_still_has_features(sensors):
    force_n = np.zeros((50, 88), np.float32)
    force_n[:, :sensors] = 100
    assert np.isfinite(paper.stride_features(Stride(Step(force_n), Step(force_n), GEOMETRY))).all()
