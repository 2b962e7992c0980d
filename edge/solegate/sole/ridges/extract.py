"""Minutiae from an image of ridges.

Where a ridge ends or forks, one side has a ridge more than the other, so the wave's phase gains a whole turn on a walk
round the place (Larkin and Fletcher's spiral). Looking for that needs no threshold and no thinning, and it does not
matter whether ridges are bright, dark or lit from one side, all of which happen on a flatbed.

The constants were tuned on FVC2004 DB2_B and on flatbed scans of eight people's soles.
"""

import cv2
import numpy as np

from solegate.arrays import Floats, Mask, Pixels
from solegate.kernel.gabor import STEP
from solegate.sole.ridges.minutiae import CELL_PX, DPI, PX_PER_MM, Minutiae
from solegate.sole.ridges.wave import TURN, Wave, halve, smooth, trace_wave

SHADING_MM = 0.18  # the blur that leaves shading and takes away ridges
FAINTEST = 0.4  # detail that is weaker than this share of the image's usual contrast is not amplified
SATURATION = 0.8  # the share of the local contrast at which the relief is cut off
NOISE_AMPLITUDE, CLEAR_AMPLITUDE = 0.09, 0.27  # of the wave in that relief: clarity 0 and 1
MIN_CLARITY = 0.15
PAIR_MM = 0.5


def find_minutiae(pixels: Pixels, dpi: float, mask: Mask | None = None) -> Minutiae:
    """Find the minutiae and the flow of the ridges in an image. `mask` is where the skin is."""
    if min(pixels.shape) * DPI / dpi < CELL_PX:
        return Minutiae(np.zeros((0, 4), np.float32), np.zeros((0, 0, 2), np.uint8))
    skin = np.ones_like(pixels) if mask is None else mask.astype(np.uint8)
    wave = trace_wave(_relief(_resample(pixels, dpi), _resample(skin, dpi)))
    clarity = _clarity(wave)
    return Minutiae(_without_pairs(_spirals(wave, clarity)), _flow_cells(wave, clarity))


def _resample(pixels: Pixels, dpi: float) -> Floats:
    """Scale an image to the working resolution, and crop it to whole cells."""
    method = cv2.INTER_AREA if dpi > DPI else cv2.INTER_CUBIC
    scaled = cv2.resize(pixels, None, fx=DPI / dpi, fy=DPI / dpi, interpolation=method)
    rows, columns = (side - side % CELL_PX for side in scaled.shape)
    return scaled[:rows, :columns].astype(np.float32)


def _relief(grey: Floats, skin: Floats) -> Floats:
    """The fine detail alone, from -1 to 1 everywhere, so that glints and dirt weigh no more than ridges."""
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), SHADING_MM * PX_PER_MM)) * skin
    contrast = smooth(halve(np.abs(detail)), sigma_mm=0.35)
    floor = FAINTEST * float(np.quantile(contrast[::4, ::4], 0.8)) + 0.1
    limit = cv2.resize(SATURATION * np.sqrt(contrast**2 + floor**2), grey.shape[::-1])
    return np.asarray((detail / limit).clip(-1, 1))


def _clarity(wave: Wave) -> Floats:
    """How clear the ridges are at each sample, from 0 to 1.

    It falls a little before the ridges do, since every ridge seems to end at the edge of what can be read.
    """
    amplitude = cv2.erode(smooth(wave.amplitude, sigma_mm=0.7), np.ones((5, 5), np.uint8))
    return np.asarray(((amplitude - NOISE_AMPLITUDE) / (CLEAR_AMPLITUDE - NOISE_AMPLITUDE)).clip(0, 1))


def _spirals(wave: Wave, clarity: Floats) -> Floats:
    """Find the minutiae: the squares of four samples round which the phase gains a whole turn."""
    right, down = wave.right, wave.down
    corner, beside, below = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, :-1]
    clockwise = right.advance[corner] + right.sign[corner] * down.advance[beside]
    anticlockwise = down.advance[corner] + down.sign[corner] * right.advance[below]
    gain = clockwise - anticlockwise
    # Round a core or a delta the normal itself turns over, and the gain means nothing.
    regular = right.sign[corner] * down.sign[beside] == down.sign[corner] * right.sign[below]
    y, x = np.nonzero((np.abs(gain) > np.pi) & regular & (clarity[corner] > MIN_CLARITY))
    direction = (wave.flow.normal[y, x] - np.sign(gain[y, x]) * np.pi / 2) % TURN
    x_mm, y_mm = (np.array([x, y]) + 1) * STEP / PX_PER_MM
    return np.column_stack([x_mm, y_mm, direction, clarity[y, x]]).astype(np.float32)


def _without_pairs(points: Floats) -> Floats:
    """Drop minutiae that lie close together and face each other, as a scratch or a speck makes them.

    `points` are in order of y.
    """
    paired = np.zeros(len(points), bool)
    for apart in range(1, len(points)):
        dx, dy, turn, _ = (points[apart:] - points[:-apart]).T
        if dy.min() >= PAIR_MM:
            break
        found = (np.hypot(dx, dy) < PAIR_MM) & (np.cos(turn) < 0)
        paired[apart:] |= found
        paired[:-apart] |= found
    return np.delete(points, paired, axis=0)


def _flow_cells(wave: Wave, clarity: Floats) -> Pixels:
    centres = (slice(CELL_PX // STEP // 2, None, CELL_PX // STEP),) * 2
    angle = np.rint(wave.flow.normal[centres] * (256 / np.pi) + 128) % 256
    return np.dstack([angle, np.rint(255 * clarity[centres])]).astype(np.uint8)
