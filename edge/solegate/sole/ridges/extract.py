"""Minutiae from an image of ridges.

Where a ridge ends or forks, one side has a ridge more than the other, so the wave's phase gains a whole turn on a walk
round the place. Looking for that needs no threshold and no thinning, and it does not matter whether ridges are bright,
dark or lit from one side, all of which happen on a flatbed.
"""

import cv2
import numpy as np

from solegate.arrays import Floats, Mask, Pixels
from solegate.kernel.gabor import STEP
from solegate.sole.ridges.minutiae import CELL_PX, DPI, PX_PER_MM, Minutiae
from solegate.sole.ridges.wave import TURN, P, Wave, halve, smooth, trace_wave

P.update(shade=0.25, contrast=0.6, floor=0.2, clip=2.0, clar=0.7, lo=0.15, hi=0.5, keep=0.15, dipole=0.5)


def find_minutiae(pixels: Pixels, dpi: float, mask: Mask | None = None) -> Minutiae:
    """`mask` is where the skin is."""
    grey = _resample(pixels, dpi)
    skin = np.ones_like(grey) if mask is None else _resample(mask.astype(np.uint8), dpi)
    wave = trace_wave(_relief(grey, skin))
    clarity = _clarity(wave)
    return Minutiae(_without_pairs(_spirals(wave, clarity)), _flow_cells(wave, clarity))


def _resample(pixels: Pixels, dpi: float) -> Floats:
    """At the working resolution, and cut to whole cells."""
    if dpi != DPI:
        method = cv2.INTER_AREA if dpi > DPI else cv2.INTER_CUBIC
        pixels = np.asarray(cv2.resize(pixels, None, fx=DPI / dpi, fy=DPI / dpi, interpolation=method))
    rows, columns = (side - side % CELL_PX for side in pixels.shape)
    return pixels[:rows, :columns].astype(np.float32)


def _relief(grey: Floats, skin: Floats) -> Floats:
    """The fine detail alone, at the same contrast everywhere, with glints and dirt cut down to the ridges' height."""
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), P["shade"] * PX_PER_MM)) * skin
    contrast = smooth(halve(np.abs(detail)), P["contrast"])
    contrast = np.hypot(contrast, P["floor"] * float(np.quantile(contrast[::4, ::4], 0.8)) + 0.1)
    return (detail / cv2.resize(contrast, grey.shape[::-1])).clip(-P["clip"], P["clip"])


def _clarity(wave: Wave) -> Floats:
    return ((smooth(wave.amplitude, P["clar"]) - P["lo"]) / (P["hi"] - P["lo"])).clip(0, 1)


def _spirals(wave: Wave, clarity: Floats) -> Floats:
    """Walk round each square of four samples, and keep those where the phase does not come back to where it began."""
    right_sign, down_sign = wave.right_sign[:-1, :-1], wave.down_sign[:-1, :-1]
    clockwise = wave.right[:-1, :-1] + right_sign * wave.down[:-1, 1:]
    anticlockwise = wave.down[:-1, :-1] + down_sign * wave.right[1:, :-1]
    gain = clockwise - anticlockwise
    # Round a core or a delta the normal itself turns over, and the walk means nothing.
    regular = right_sign * wave.down_sign[:-1, 1:] == down_sign * wave.right_sign[1:, :-1]
    y, x = np.nonzero((np.abs(gain) > np.pi) & regular & (clarity[:-1, :-1] > P["keep"]))
    direction = (wave.flow.normal[y, x] - np.sign(gain[y, x]) * np.pi / 2) % TURN
    x_mm, y_mm = (np.array([x, y]) + 1) * STEP / PX_PER_MM
    return np.column_stack([x_mm, y_mm, direction, clarity[y, x]]).astype(np.float32)


def _without_pairs(points: Floats) -> Floats:
    """A scratch or a speck makes two minutiae close together that cancel out."""
    x, y, direction, _ = points.T
    close = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 < P["dipole"] ** 2
    first, second = np.nonzero(close)
    return np.delete(points, first[np.cos(direction[first] - direction[second]) < 0], axis=0)


def _flow_cells(wave: Wave, clarity: Floats) -> Pixels:
    centres = (slice(CELL_PX // STEP // 2, None, CELL_PX // STEP),) * 2
    angle = np.rint(wave.flow.normal[centres] * (256 / np.pi) + 128) % 256
    return np.dstack([angle, np.rint(255 * clarity[centres])]).astype(np.uint8)
