import numpy as np
import pytest

from solegate.sole.scan import read_scan
from solegate_tools.simulator.sole import scan_of, write_scan


def test_a_scan_repeats_with_its_generator_and_only_then():
    first, again, other = (scan_of(1, np.random.default_rng(seed), 100).pixels for seed in (0, 0, 1))
    assert first.shape == (1169, 850)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("feet", "sign"), [("right", 1), ("left", -1)])
def test_the_big_toe_is_where_it_is_seen_from_below(feet, sign):
    y, x = np.nonzero(scan_of(1, np.random.default_rng(0), 100, feet, turn_deg=0).pixels > 100)
    toes = y < np.quantile(y, 0.04)
    assert sign * (x[toes].mean() - x.mean()) > 20


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_a_written_scan_reads_back(tmp_path, suffix):
    scan = scan_of(1, np.random.default_rng(0))
    read = read_scan(write_scan(tmp_path / f"bed.{suffix}", scan))
    assert read.dpi == scan.dpi
    assert np.abs(read.pixels - scan.pixels.astype(int)).mean() < 2
