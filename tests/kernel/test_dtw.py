import numpy as np
import pytest

from solegate.kernel.dtw import MAX_SAMPLES, dtw


def plain_dtw(a, b, band):
    a, b = (a, b) if len(a) >= len(b) else (b, a)
    reach = len(b) if band is None else int(band * len(b))
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if abs(j - i * len(b) // len(a)) <= reach:
            cost[i + 1, j + 1] = (a[i] - b[j]) ** 2 + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return cost[-1, -1]


@pytest.mark.parametrize("band", [None, 0, 0.05, 0.1, 0.5, 1])
def test_agrees_with_the_textbook_recurrence(band):
    rng = np.random.default_rng(0)
    for n, m in [(1, 1), (1, 9), (8, 8), (9, 2), (33, 33), (70, 70), *rng.integers(1, 60, (25, 2))]:
        a, b = rng.standard_normal(n), rng.standard_normal(m)
        assert dtw(a, b, band) == pytest.approx(plain_dtw(a, b, band), rel=1e-5), (n, m)


def test_stretching_costs_nothing_but_the_first_pair_counts():
    assert dtw([1, 2, 3], [1, 1, 2, 2, 2, 3]) == 0
    assert dtw([4, 2, 3], [1, 2, 3]) == 9


@pytest.mark.parametrize(
    ("a", "band"), [([], None), ([[1.0]], None), (np.zeros(MAX_SAMPLES + 1), None), ([1.0], -0.1), ([1.0], np.nan)]
)
def test_refuses_what_it_cannot_compare(a, band):
    with pytest.raises(ValueError):
        dtw(a, [1.0], band)
