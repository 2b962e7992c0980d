import numpy as np
import pytest

from solegate.kernel.distances import MOST_DIMENSIONS, distances, pack_points


@pytest.mark.parametrize(("count", "dimensions"), [(1, 1), (3, 17), (200, 240)])
def test_distances_agree_with_numpy(count, dimensions):
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(count, 2, dimensions)), rng.normal(size=(2, 5, dimensions))
    weights, own_weights = rng.uniform(0.5, 2, (count, 2)), rng.uniform(0.5, 2, (2, 5))
    squared = ((queries[:, :, None] - points.swapaxes(0, 1)[:, None]) ** 2).sum(axis=-1)
    found = distances(queries, own_weights, pack_points(points, weights), floor=0.5)
    np.testing.assert_allclose(found, (0.5 + squared) * own_weights[..., None] * weights.T[:, None], rtol=0.01)


@pytest.mark.parametrize("coordinate", [0, 1, -1000])
def test_a_point_lies_at_the_floor_from_itself_in_the_most_dimensions(coordinate):
    point, weight = np.full((1, 1, MOST_DIMENSIONS), coordinate, np.float32), np.ones((1, 1))
    floor = 1 + abs(point).sum()
    assert distances(point, weight, pack_points(point, weight), floor) == pytest.approx(floor, rel=0.01)


def test_points_of_another_size_are_refused():
    with pytest.raises(ValueError, match="cannot compare"):
        distances(np.ones((1, 1, 9)), np.ones((1, 1)), pack_points(np.ones((4, 1, 8)), np.ones((4, 1))), 0)
