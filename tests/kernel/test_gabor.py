import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from solegate.kernel.gabor import SIDE, STEP, steered_filter

KERNELS = np.random.default_rng(0).standard_normal((5, 2, SIDE, SIDE), np.float32)


@pytest.mark.parametrize("shape", [(1, 1), (3, 20), (17, 9)])
def test_agrees_with_a_sum_over_each_patch(shape):
    rng = np.random.default_rng(1)
    image = rng.standard_normal(STEP * np.array(shape), np.float32)
    choices = rng.integers(len(KERNELS), size=shape, dtype=np.int32)
    patches = sliding_window_view(np.pad(image, (SIDE - STEP) // 2), (SIDE, SIDE))[::STEP, ::STEP]
    expected = np.einsum("rcyx,rcpyx,p->rc", patches, KERNELS[choices], [1, 1j])
    np.testing.assert_allclose(steered_filter(image, KERNELS, choices), expected, atol=1e-3)


@pytest.mark.parametrize(("shape", "choice"), [((4, 5), 0), ((4, 4), -1), ((4, 4), len(KERNELS))])
def test_refuses_what_would_read_out_of_bounds(shape, choice):
    with pytest.raises(ValueError):
        steered_filter(np.zeros(shape, np.float32), KERNELS, np.full((2, 2), choice, np.int32))
