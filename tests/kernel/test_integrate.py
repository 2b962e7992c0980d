import numpy as np
import pytest

from solegate.kernel.integrate import MAX_SCANS, running_sums


@pytest.mark.parametrize("every", [1, 2, 16, 50])
@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (37, 7), (49, 33), (2000, 88)])
def test_agrees_with_numpy(shape, every):
    counts = np.random.default_rng(0).integers(-32768, 32768, shape, np.int16)
    first, second = running_sums(counts, every)
    np.testing.assert_array_equal(first, counts.cumsum(axis=0)[every - 1 :: every])
    np.testing.assert_array_equal(second, counts.cumsum(axis=0).cumsum(axis=0)[every - 1 :: every])


def test_the_longest_and_largest_input_does_not_overflow():
    first, second = running_sums(np.full((MAX_SCANS, 2), [-32768, 32767], np.int16), every=MAX_SCANS)
    assert first.tolist() == [[-32768 * MAX_SCANS, 32767 * MAX_SCANS]]
    assert second[0, 0] == -32768 * MAX_SCANS * (MAX_SCANS + 1) // 2


def test_takes_one_mat_out_of_a_wider_recording():
    counts = np.arange(40, dtype=np.int16).reshape(4, 10)[:, :5]
    np.testing.assert_array_equal(running_sums(counts)[0], counts.cumsum(axis=0))


@pytest.mark.parametrize("counts", [np.zeros((4, 4)), np.zeros((MAX_SCANS + 1, 1), np.int16), np.zeros((4, 0), "i2")])
def test_refuses_what_the_kernel_cannot_take(counts):
    with pytest.raises(ValueError, match="cannot sum"):
        running_sums(counts)
