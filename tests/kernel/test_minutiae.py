import numpy as np
import pytest

from solegate.kernel.minutiae import Print, grow_pairing, likely_pairs

SIDE_MM = 60


def scattered(count, seed, side_mm=36):
    """Clear minutiae on level ridges, round the middle of the map."""
    rng = np.random.default_rng(seed)
    places = SIDE_MM / 2 + rng.uniform(-0.5, 0.5, (count, 2)) * side_mm
    return np.column_stack([places[places[:, 1].argsort()], np.pi * rng.integers(2, size=count), np.ones(count)])


def moved(points, turn, bend_mm=0):
    """The points in their new order, and which of the old ones each is."""
    place = (points[:, :2] - SIDE_MM / 2) @ [1, 1j]
    place = (place + bend_mm * np.sin(place.imag / 12)) * np.exp(1j * turn) + (2 - 1j) + SIDE_MM / 2 * (1 + 1j)
    order = place.imag.argsort()
    return np.column_stack([place.real, place.imag, points[:, 2] + turn, points[:, 3]])[order], order


def as_print(points, turn=0, clarity=255):
    return Print(points, np.full((SIDE_MM, SIDE_MM, 2), (round(turn / np.pi * 256), clarity), np.uint8), 1)


def plain_likeness(a, b):
    """For each pair, how well its eight nearest neighbours fit."""

    def stars(points):
        place, facing = points[:, :2] @ [1, 1j], np.exp(1j * points[:, 2])
        nearest = np.argsort(np.abs(place - place[:, None]))[:, 1:9]
        return (place[nearest] - place[:, None]) / facing[:, None], facing[nearest] / facing[:, None]

    a_place, a_facing = (part[:, None, :, None] for part in stars(a))
    b_place, b_facing = (part[None, :, None, :] for part in stars(b))
    fit = (
        1 - np.abs((a_place - b_place) / (0.5 + 0.15 * np.abs(a_place))) ** 2 - np.abs((a_facing - b_facing) / 0.6) ** 2
    )
    return fit.max(axis=3).clip(0).sum(axis=2)


def test_seeds_are_the_pairs_with_the_likest_neighbours():
    a, b = scattered(40, 0), scattered(51, 1)
    likeness = plain_likeness(a, b) * (np.cos(a[:, 2, None] - b[:, 2]) > 0)
    pairs = likely_pairs(as_print(a), as_print(b), 20, np.pi / 2, np.inf)
    np.testing.assert_allclose(likeness[*pairs.T], np.sort(likeness, axis=None)[:-21:-1], atol=1e-3)


@pytest.mark.parametrize(("max_turn", "max_shift_mm", "found"), [(0.6, 20, True), (0.4, 20, False), (0.6, 0.01, False)])
def test_seeds_keep_to_the_limits(max_turn, max_shift_mm, found):
    a = scattered(50, 0)
    assert bool(len(likely_pairs(as_print(a), as_print(moved(a, 0.5)[0]), 5, max_turn, max_shift_mm))) is found


@pytest.mark.parametrize("count", [100, 401])
def test_a_pairing_follows_skin_that_bends_further_than_any_tolerance(count):
    a = scattered(count, 0)
    b, order = (part[np.arange(count) % 10 > 0] for part in moved(a, 0.4, bend_mm=1))
    first, second = as_print(a), as_print(b, 0.4)
    evidence, partners = grow_pairing(first, second, likely_pairs(first, second, 10, 1, np.inf))
    assert np.mean(partners[order] == np.arange(len(order))) > 0.9
    assert len(set(partners[partners >= 0])) == np.count_nonzero(partners >= 0)
    assert evidence > 2 * count


def test_a_missing_minutia_counts_only_where_the_other_print_is_clear():
    a, seeds = scattered(10, 0, side_mm=12), np.array([[0, 0]])
    assert grow_pairing(as_print(a), as_print(a[:1]), seeds)[0] < -3
    assert grow_pairing(as_print(a[:1]), as_print(a), seeds)[0] < -3
    assert grow_pairing(as_print(a), as_print(a[:1], clarity=0), seeds)[0] == 0


@pytest.mark.parametrize("points", [scattered(0, 0), scattered(1, 0), np.full((20, 4), np.nan), np.full((20, 4), 1e30)])
def test_a_degenerate_print_matches_nothing(points):
    odd, usual = as_print(points), as_print(scattered(30, 1))
    for a, b in ((odd, usual), (usual, odd), (odd, odd)):
        assert grow_pairing(a, b, likely_pairs(a, b, 5, np.pi, np.inf))[0] <= 0


@pytest.mark.parametrize("seed", [(3, 0), (0, 3), (-1, 0)])
def test_a_seed_that_is_no_minutia_pairs_nothing(seed):
    three = as_print(scattered(3, 0))
    evidence, partners = grow_pairing(three, three, np.array([seed]))
    assert evidence < 0
    assert partners.tolist() == [-1, -1, -1]
