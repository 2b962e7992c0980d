import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.sole.ridges.extract import find_minutiae
from solegate.sole.ridges.minutiae import CELL_MM, Minutiae

PLANTED = [(6, 6, 1), (9, 15, -1), (15, 8, -1), (17, 17, 1)]  # x_mm, y_mm, and which way the phase winds


def ridges(dpi=300, angle=0.3, period_mm=0.5, lit=0):
    """24 mm of ridges that run along `angle`, with the planted minutiae."""
    y, x = (np.indices((round(24 * dpi / 25.4),) * 2) + 0.5) * 25.4 / dpi
    phase = 2 * np.pi * (y * np.cos(angle) - x * np.sin(angle)) / period_mm
    phase += sum(winding * np.arctan2(y - y_mm, x - x_mm) for x_mm, y_mm, winding in PLANTED)
    return (90 + 2 * x + 6 * np.cos(phase + lit) + np.random.default_rng(0).normal(0, 2, x.shape)).astype(np.uint8)


@pytest.mark.parametrize(
    "changed",
    [{}, {"dpi": 250}, {"dpi": 600}, {"period_mm": 0.37}, {"period_mm": 0.75}, {"lit": np.pi}, {"lit": np.pi / 2}]
    + [{"angle": angle} for angle in (0, np.pi / 2, 2.5)],
)
def test_finds_each_minutia_with_its_direction_and_no_other(changed):
    points = find_minutiae(ridges(**changed), changed.get("dpi", 300)).points
    inner = points[(np.abs(points[:, :2] - 12) < 10).all(axis=1)]
    assert len(inner) == len(PLANTED)
    for (x, y, direction, _), (x_mm, y_mm, winding) in zip(sorted(inner.tolist()), PLANTED, strict=True):
        assert np.hypot(x - x_mm, y - y_mm) < 0.3
        assert winding * np.cos(direction - changed.get("angle", 0.3)) > 0.95


def test_the_flow_follows_the_ridges_and_ends_with_the_mask():
    pixels = ridges(angle=1)
    found = find_minutiae(pixels, 300, np.indices(pixels.shape)[1] < 12 * 300 / 25.4)
    assert np.median(found.flow[:, :10, 0]) == pytest.approx(256 / np.pi, abs=2)
    assert not found.flow[:, round(14 / CELL_MM) :, 1].any()
    assert found.points[:, 0].max() < 13
    assert found.readable_mm2() == pytest.approx(12 * 24, rel=0.2)


@pytest.mark.parametrize("shape", [(0, 0), (5, 300), (12, 12), (200, 200)])
def test_a_blank_or_tiny_image_has_none(shape):
    found = Minutiae.from_bytes(find_minutiae(np.full(shape, 128, np.uint8), 300).to_bytes())
    assert len(found) == found.readable_mm2() == 0


def test_minutiae_survive_storage():
    found = find_minutiae(ridges(), 300)
    stored = Minutiae.from_bytes(found.to_bytes())
    np.testing.assert_allclose(stored.points, found.points, atol=0.006)
    np.testing.assert_array_equal(stored.flow, found.flow)


def test_damaged_or_newer_minutiae_are_refused():
    data = find_minutiae(ridges(), 300).to_bytes()
    for bad, message in ((data[:4], "damaged"), (data[:-1], "damaged"), (b"\2" + data[1:], "Update this unit")):
        with pytest.raises(SolegateError, match=message):
            Minutiae.from_bytes(bad)
