import numpy as np
import pytest

from solegate.kernel.gaussian import gaussian


def exact(image, sigma):
    def bells(size):
        distance = np.arange(size)[:, None] - np.arange(size)
        return np.exp(-0.5 * (distance / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))

    return bells(image.shape[0]) @ image @ bells(image.shape[1])


def error_of_peak(image, sigma):
    expected = exact(image, sigma)
    return abs(gaussian(image, sigma) - expected).max() / expected.max()


@pytest.mark.parametrize("sigma", [2, 3.9, 4, 14, 50])
@pytest.mark.parametrize("shape", [(420, 280), (1, 1), (1, 70), (70, 1), (31, 33), (33, 32)])
def test_any_size_agrees_with_the_definition(shape, sigma):
    assert error_of_peak(np.random.default_rng(0).random(shape, np.float32) ** 8, sigma) < 0.003


@pytest.mark.parametrize("at", [0, *range(60, 67), 119])
def test_a_single_pixel_agrees_wherever_it_falls_on_the_coarse_grid(at):
    image = np.zeros((120, 120), np.float32)
    image[at, at] = 1
    assert error_of_peak(image, 14) < 0.003


def test_a_view_gives_what_its_copy_gives():
    view = np.random.default_rng(0).random((50, 90), np.float32).T[::2]
    assert np.array_equal(gaussian(view, 4), gaussian(view.copy(), 4))


@pytest.mark.parametrize(
    ("shape", "dtype", "sigma"),
    [((4, 4), "f8", 2), ((4,), "f4", 2), ((0, 4), "f4", 2), ((4, 4), "f4", 1), ((4, 4), "f4", np.nan)],
)
def test_what_the_kernel_cannot_take_is_refused(shape, dtype, sigma):
    with pytest.raises(ValueError, match=r"float32|sigma"):
        gaussian(np.zeros(shape, dtype), sigma)
