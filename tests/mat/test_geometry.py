import numpy as np
import pytest
from pydantic import ValidationError

from solegate.mat.geometry import Geometry


def nearest_mm(geometry):
    distances = np.linalg.norm(geometry.sensors_mm[:, None] - geometry.sensors_mm, axis=2)
    return np.sort(distances)[:, 1]


def test_channels_run_forward_along_each_column_of_a_hexagonal_grid():
    geometry = Geometry()
    assert geometry.channels == 176
    np.testing.assert_allclose(
        geometry.sensors_mm[[0, 1, 11]], [[-118.2, -204.8], [-118.2, -165.8], [-84.4, -185.3]], atol=0.1
    )
    np.testing.assert_allclose(nearest_mm(geometry), 39)


@pytest.mark.parametrize(
    "geometry", [Geometry(), Geometry().thinned(58), Geometry().thinned(30), Geometry().denser(1.5)]
)
def test_half_a_turn_reverses_the_sensors(geometry):
    np.testing.assert_allclose(geometry.sensors_mm[::-1], -geometry.sensors_mm, atol=1e-9)


def test_thinning_gives_the_papers_wider_grid_and_the_rest():
    sparse, rest = Geometry().thinned(30), Geometry().thinned(58)
    np.testing.assert_allclose(nearest_mm(sparse), 39 * 3**0.5)
    assert sorted(sparse.only + rest.only) == list(range(88))
    assert sparse.thinned(88) == Geometry()


def test_a_denser_mat_keeps_its_size_and_cover():
    dense = Geometry().denser(2)
    assert dense.per_mat == 4 * 88
    assert (*dense.size_mm, dense.cover) == pytest.approx((*Geometry().size_mm, Geometry().cover))


@pytest.mark.parametrize(
    "settings", [{"columns": 7}, {"rate_hz": 1650}, {"disc_mm": 40}, {"only": (0, 1)}, {"only": (87, 0)}, {"only": ()}]
)
def test_a_mat_that_cannot_work_is_refused(settings):
    with pytest.raises(ValidationError):
        Geometry(**settings)
