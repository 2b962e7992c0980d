import numpy as np
import pytest

from solegate.mat.geometry import Geometry
from solegate_tools.display.heatmap import heat_map
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import GRAVITY, Walker
from tests.support.crossings import detect


def test_the_same_seeds_give_the_same_samples():
    np.testing.assert_array_equal(Doorway(1).walk(Walker(2)), Doorway(1).walk(Walker(2)))
    assert not np.array_equal(Doorway(1).walk(Walker(2))[:2000], Doorway(1).walk(Walker(3))[:2000])


@pytest.mark.parametrize("seed", range(10))
def test_a_step_bears_the_body_from_heel_to_toe(seed):
    walker = Walker(seed)
    for foot in walker.stride(np.random.default_rng(0)):
        load = foot.force_n.sum(axis=1)
        centre_mm = foot.force_n @ foot.points_mm[..., 1].mean(axis=1) / load
        assert load.max() / (walker.mass_kg * GRAVITY) == pytest.approx(1.12, abs=0.2)
        assert centre_mm[0] < -0.3 * walker.foot_mm < 0.2 * walker.foot_mm < centre_mm[-1]


def test_a_faster_walker_stands_for_less_time():
    slow, fast = (Walker(0).stride(np.random.default_rng(0), pace)[0].duration_s for pace in (0.8, 1.25))
    assert slow > 1.25 * fast


def test_the_quick_route_gives_what_the_detector_finds():
    for person in range(10):
        quick, found = Doorway(person).stride(Walker(person)), detect(Doorway(person).walk(Walker(person)))[0].stride
        for ours, theirs in zip(quick.steps, found.steps, strict=True):
            np.testing.assert_allclose(ours.force_n.max(axis=0), theirs.force_n.max(axis=0), rtol=0.1, atol=2.5)
            assert ours.stance_s == pytest.approx(theirs.stance_s, abs=0.031)


def test_a_heat_map_is_brightest_where_the_force_is():
    force_n = np.zeros(176, np.float32)
    force_n[88 + 10] = 100  # the far left corner of the second mat
    text = heat_map(force_n, Geometry())
    brightest = max(text.spans, key=lambda span: sum(span.style.color.triplet))
    assert brightest.start in range(17, 20)
    assert [len(line) for line in text.plain.splitlines()] == [15 + 2 + 15] * 12
