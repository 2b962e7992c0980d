import numpy as np
import pytest

from solegate.kernel.creases import GRID, PATCH, SHAPE, find_moves, match_maps, pack_map, unpack_skin

MOVES = np.arange(-16, 16)


def random_map(seed):
    rng = np.random.default_rng(seed)
    y, x = np.indices(SHAPE) // 2 * 2
    skin = np.hypot((y - 240) / 260, (x - rng.uniform(70, 120)) / 90) < 1  # reaches the edges, and leaves patches empty
    return rng.random(SHAPE) < 0.5, skin


def oracle(probe, enrolled, stiffness, barred=None):
    (dark, skin), (other, other_skin) = probe, enrolled
    blank = (np.indices(np.add(SHAPE, 32)) // 2).sum(axis=0) % 2 == 0
    other = np.where(np.pad(other_skin, 16), np.pad(other, 16), blank)
    counted = skin & (np.indices(SHAPE).sum(axis=0) % 2 == 0)
    scores = np.empty((*GRID, 32, 32))
    for x, y in np.ndindex(32, 32):
        agreement = counted * np.where(dark == other[y : y + SHAPE[0], x : x + SHAPE[1]], 0.5, -0.5)
        scores[..., x, y] = agreement.reshape(GRID[0], PATCH, GRID[1], PATCH).sum(axis=(1, 3))
    if barred is not None:
        near = np.abs(MOVES - barred[..., None]) <= 1
        scores[near[..., 0, :, None] & near[..., 1, None, :]] = 0
    gap = MOVES[:, None] - MOVES
    cost = np.where(np.abs(gap) <= 3, stiffness * gap**2, np.inf)

    def passed_on(score):
        return ((score[:, None, :] - cost).max(axis=2)[None] - cost[..., None]).max(axis=1)

    below = np.zeros((32, 32))
    for row in scores[::-1]:
        left = passed_on(row[2] + passed_on(row[1] + passed_on(row[0])))
        below = row[3] + left + passed_on(row[4] + passed_on(row[5])) + passed_on(below)
    return below.max() / np.sqrt(skin.sum() * other_skin.sum() / 16)


@pytest.mark.parametrize(("stiffness", "bar"), [(1, False), (64, True)])
def test_the_score_is_the_exact_best_over_all_moves(stiffness, bar):
    probe, enrolled = random_map(1), random_map(2)
    maps = pack_map(*probe), pack_map(*enrolled)
    barred = find_moves(*maps, stiffness) if bar else None
    assert match_maps(*maps, stiffness, barred) == pytest.approx(oracle(probe, enrolled, stiffness, barred))


@pytest.mark.parametrize("move", [(0, 0), (-16, 15), (7, -3)])
def test_a_shifted_map_is_found_where_it_went(move):
    dark, skin = random_map(3)[0], np.pad(np.ones(np.subtract(SHAPE, 64), bool), 32)
    probe, shifted = pack_map(dark, skin), pack_map(*(np.roll(plane, move[::-1], (0, 1)) for plane in (dark, skin)))
    assert match_maps(probe, shifted, 1) == 1
    assert (find_moves(probe, shifted, 1) == move).all()
    assert match_maps(probe, shifted, 1, find_moves(probe, shifted, 1)) < 0.2


def test_skin_comes_back_and_a_map_without_any_scores_nothing():
    dark, skin = random_map(4)
    assert (unpack_skin(pack_map(dark, skin)) == skin[::2, ::2]).all()
    assert match_maps(pack_map(dark, skin & False), pack_map(dark, skin), 1) == 0


def test_wrong_sizes_never_reach_the_kernel():
    packed = pack_map(*random_map(5))
    with pytest.raises(ValueError, match="cannot match"):
        match_maps(packed, packed[:-2], 1)
    with pytest.raises(ValueError, match="cannot match"):
        match_maps(packed, packed, 65)
    with pytest.raises(ValueError, match="moves are"):
        match_maps(packed, packed, 1, np.zeros((2, 2, 2), np.int32))
    with pytest.raises(ValueError, match="a map is"):
        pack_map(np.ones((32, 32), bool), np.ones((32, 32), bool))
