"""A stride as Vera-Rodriguez et al. (2011) see it: two smoothed, aligned images of accumulated pressure."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from solegate.arrays import Doubles, Floats, Indices
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.stride import Step, Stride

WIDTH_MM, LENGTH_MM = 280, 420  # at a pixel a millimetre
SIGMA_MM = 14
_FAINTEST = 1e-3  # a wave that the smoothing damps further than this is left out
_ROUNDING = 1e-5  # of a smoothed pixel, as a share of it
# After that smoothing, every tenth pixel of the aligned image gives the distances that all 117,600 would.
# PCA sees only distances, so it finds the same components with a hundredth of the weights.
SAMPLE_MM = 10
SAMPLES = (LENGTH_MM // SAMPLE_MM) * (WIDTH_MM // SAMPLE_MM)


@dataclass(frozen=True)
class Footprint:
    """One step's image, with its heel and toe. Points are (x, y) in the image, where y grows as the guest walks on."""

    step: Step
    image: Floats  # smoothed
    heel: Doubles
    toe: Doubles
    bow: float  # how far the middle of the print lies to the right of its ends, in mm

    @property
    def angle(self) -> float:
        return math.atan2(*(self.toe - self.heel))


def stride_features(stride: Stride) -> Floats:
    """The left image, the right image, then the stride's length in mm and the angle between the feet in degrees."""
    left, right = footprints(stride)
    first, second = (left, right) if left.step is stride.first else (right, left)
    length_mm = math.hypot(*(second.heel - first.heel + [0, stride.geometry.spacing_mm]))
    gait = [length_mm, math.degrees(right.angle - left.angle)]
    return np.concatenate([align(left).ravel(), align(right).ravel(), gait], dtype=np.float32)


def footprints(stride: Stride) -> list[Footprint]:
    """The stride's two footprints: left, then right.

    The paper's mats expect the right foot first. Here the way a print bows round the arch tells its side.
    """
    return sorted((footprint(step, stride.geometry) for step in stride.steps), key=lambda foot: foot.bow)


def footprint(step: Step, geometry: Geometry) -> Footprint:
    pressure = accumulated_pressure(step)
    image = smoothed_image(pressure, geometry)
    # The root keeps a heavy heel or forefoot from pulling the middle of the print towards itself.
    weights = np.sqrt(pressure + 1e-12)
    weights /= weights.sum()
    middle_mm = weights @ geometry.sensors_mm
    middle = int(np.clip(middle_mm[1] + len(image) / 2, 1, len(image) - 1))
    heel, toe = _peak(image[:middle]), _peak(image[middle:]) + np.array([0, middle])
    return Footprint(step, image, heel, toe, _bow_mm(geometry.sensors_mm - middle_mm, weights))


def accumulated_pressure(step: Step) -> Floats:
    """Each sensor's force summed over the step, in newton seconds. This is the paper's second running sum."""
    impulse: Floats = step.force_n.sum(axis=0) / np.float32(FRAME_HZ)
    return impulse


def sensor_image(pressure: Floats, geometry: Geometry) -> Floats:
    """An image of the mat with each sensor's value on its disc, and zero in between."""
    (rows, columns), discs = _discs(geometry)
    pixels = np.zeros(rows * columns + 1, np.float32)
    loaded = np.flatnonzero(pressure)
    pixels[discs[loaded]] = pressure[loaded, None]
    return pixels[:-1].reshape(rows, columns)


def smoothed_image(pressure: Floats, geometry: Geometry) -> Floats:
    """`sensor_image` under the paper's Gaussian.

    Only a few long waves survive so wide a blur. So the image is put together from those, and no disc is drawn.
    """
    down, strengths, across = _smoothed_discs(geometry)
    return np.asarray(down @ ((pressure @ strengths).reshape(-1, len(across)) @ across))


def align(foot: Footprint, sample_mm: int = SAMPLE_MM) -> Floats:
    """Resample a footprint so that the line from heel to toe is upright, with its middle at the centre."""
    across = np.arange(-WIDTH_MM // 2, WIDTH_MM // 2, sample_mm, dtype=np.float32)
    along = np.arange(-LENGTH_MM // 2, LENGTH_MM // 2, sample_mm, dtype=np.float32)[:, None]
    centre_x, centre_y = ((foot.heel + foot.toe) / 2).tolist()
    cos, sin = math.cos(foot.angle), math.sin(foot.angle)
    # The nearest pixel will do: the image changes little within half a millimetre.
    x = np.rint(across * cos + (along * sin + centre_x)).astype(np.intp)
    y = np.rint(along * cos + (centre_y - across * sin)).astype(np.intp)
    rows, columns = foot.image.shape
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    aligned: Floats = foot.image.take(y * columns + x, mode="clip") * inside
    return aligned


def _peak(image: Floats) -> Doubles:
    """The first of the brightest pixels. Two are often equal but for rounding, which differs on a Pi and a PC."""
    top = image.max()
    return np.array(divmod((image >= top - _ROUNDING * abs(top)).argmax(), image.shape[1])[::-1], np.float64)


def _bow_mm(centred_mm: Doubles, weights: Floats) -> float:
    """How far the print's middle bows to the right of its ends.

    This is the covariance of a sensor's offset from the print's axis with its nearness to the print's middle.
    """
    x, y = centred_mm.T
    variance = weights @ y**2 + 1
    offset = x - y * (weights @ (x * y)) / variance
    return float(weights @ (offset * (1 - y**2 / variance)))


@lru_cache(maxsize=4)
def _discs(geometry: Geometry) -> tuple[tuple[int, int], Indices]:
    """The image's shape, and each sensor's pixels. Those beyond the edge all fall on one spare pixel at the end."""
    extent_mm = np.ptp(geometry.sensors_mm, axis=0).astype(int) + 2
    columns, rows = np.maximum(extent_mm, (WIDTH_MM, LENGTH_MM)).tolist()  # a larger mat gets a larger image
    reach = int(geometry.disc_mm / 2)
    square = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    dy, dx = square[:, np.hypot(*square) <= geometry.disc_mm / 2]
    centres = np.rint(geometry.sensors_mm + np.array([columns, rows]) / 2).astype(np.intp)
    x, y = centres[:, :1] + dx, centres[:, 1:] + dy
    return (rows, columns), np.where((x >= 0) & (x < columns) & (y >= 0) & (y < rows), y * columns + x, rows * columns)


@lru_cache(maxsize=4)
def _smoothed_discs(geometry: Geometry) -> tuple[Floats, Floats, Floats]:
    """The waves down the image, how much each smoothed disc has of each pair of waves, and the waves across it."""
    (rows, columns), discs = _discs(geometry)
    (down, kept_down), (across, kept_across) = _waves(rows), _waves(columns)
    y, x = np.divmod(discs, columns)
    in_image = (y < rows)[..., None]
    strengths = (down.take(y, axis=0, mode="clip") * kept_down * in_image).mT @ (across[x] * kept_across)
    return down, strengths.reshape(len(discs), -1), across.T.copy()


def _waves(pixels: int) -> tuple[Floats, Floats]:
    """The blur's eigenvectors along one side of the image, as (pixels, waves), and how much it leaves of each."""
    distance = (np.arange(pixels) - np.arange(pixels)[:, None]) / SIGMA_MM
    kept, waves = np.linalg.eigh(np.exp(-0.5 * distance.clip(-8, 8) ** 2) / (SIGMA_MM * math.sqrt(2 * math.pi)))
    return waves[:, kept > _FAINTEST].astype(np.float32, order="C"), kept[kept > _FAINTEST].astype(np.float32)
