import numpy as np
import pytest

from solegate.kernel.polyline import polyline


@pytest.mark.parametrize("shape", [(0,), (1,), (513,), (3, 700)])
@pytest.mark.parametrize("corners", [1, 2, 60])
def test_it_is_numpys_interp(shape, corners):
    rng = np.random.default_rng(corners)
    xs, ys, x = np.sort(rng.normal(size=corners)), np.sort(rng.uniform(0, 12, corners)), rng.normal(0, 2, shape)
    np.testing.assert_allclose(polyline(x, xs, ys), np.interp(x, xs, ys), atol=1e-3)


def test_what_is_no_number_gets_the_lowest_value():
    assert list(polyline([np.nan, -np.inf, np.inf], [0, 1], [2, 3])) == [2, 2, 3]


def test_corners_must_pair_up():
    with pytest.raises(ValueError, match="corners"):
        polyline([0], [0, 1], [0])
