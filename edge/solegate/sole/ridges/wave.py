"""Ridges as a wave, whose phase goes once round from each ridge to the next.

Maps here hold a sample for every STEP x STEP pixels. The constants that are not anatomy were tuned on FVC2004 DB2_B.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Floats
from solegate.kernel.gabor import SIDE, STEP, aligned, steered_filter
from solegate.sole.ridges.minutiae import PX_PER_MM

TURN = 2 * np.pi
USUAL_PERIOD_MM = 0.52
PERIODS_MM = np.geomspace(0.35, 0.9, 8)  # a filter is made for each of these,
ANGLES = 32  # at each of this many angles
ACROSS_PERIODS = 0.4  # a filter's sigma across the ridges
ALONG_MM = 0.6  # and along them: long enough to bridge a pore or a wrinkle


@dataclass(frozen=True)
class Flow:
    normal: Floats  # the angle across the ridges, from 0 to pi
    frequency: Floats  # in radians a sample


@dataclass(frozen=True)
class Steps:
    """The change in phase from each sample to the next along one axis.

    Phase is measured along the normal, which wraps from pi to 0.
    """

    advance: Floats  # of the phase
    sign: Floats  # -1 where the next sample's normal points the other way


@dataclass(frozen=True)
class Wave:
    flow: Flow
    amplitude: Floats
    right: Steps
    down: Steps


def trace_wave(relief: Floats) -> Wave:
    """Fit a wave to the ridges in two passes: along a rough flow from the image's slopes, then along a refined one."""
    rough = _demodulate(relief, _flow_of_slopes(relief))
    return _demodulate(relief, _flow_of_phase(rough))


def smooth(samples: Floats, sigma_mm: float) -> Floats:
    """Blur with a wide Gaussian, working at half the size, where it is cheap."""
    blurred = cv2.GaussianBlur(halve(samples), (0, 0), sigma_mm * PX_PER_MM / STEP / 2)
    return np.asarray(cv2.resize(blurred, samples.shape[::-1]))


def halve(image: Floats) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def _flow_of_slopes(relief: Floats) -> Flow:
    soft = cv2.GaussianBlur(relief, (0, 0), 0.7)
    dx, dy = cv2.Scharr(soft, -1, 1, 0), cv2.Scharr(soft, -1, 0, 1)
    normal = _mean_axis(halve(dx * dx - dy * dy), halve(2 * dx * dy), sigma_mm=0.9)
    return Flow(normal, np.full_like(normal, _frequency(USUAL_PERIOD_MM)))


def _flow_of_phase(wave: Wave) -> Flow:
    dx, dy = wave.right.advance, wave.down.advance
    energy, frequency = np.asarray(wave.amplitude**2 + 1e-9), np.sqrt(dx * dx + dy * dy + 1e-9)
    weight = energy / frequency**2
    normal = _mean_axis(weight * (dx * dx - dy * dy), weight * 2 * dx * dy, sigma_mm=0.7)
    return Flow(normal, smooth(energy * frequency, sigma_mm=1.2) / smooth(energy, sigma_mm=1.2))


def _mean_axis(cosine: Floats, sine: Floats, sigma_mm: float) -> Floats:
    """The local mean axis, from the cosine and sine of doubled angles. Doubling makes opposite directions agree."""
    return np.asarray((np.arctan2(-smooth(sine, sigma_mm), -smooth(cosine, sigma_mm)) + np.pi) / 2)


def _demodulate(relief: Floats, flow: Flow) -> Wave:
    response = steered_filter(relief, _gabors(), _nearest_gabor(flow))
    phase = np.angle(response)
    right = _steps(phase, flow.normal, flow.frequency * np.cos(flow.normal), axis=1)
    down = _steps(phase, flow.normal, flow.frequency * np.sin(flow.normal), axis=0)
    return Wave(flow, np.abs(response), right, down)


def _steps(phase: Floats, normal: Floats, expected: Floats, axis: int) -> Steps:
    """The steps in phase along one axis. Each is known only up to whole turns, so take the one nearest `expected`."""
    sign = np.copysign(np.float32(1), np.pi / 2 - np.abs(np.roll(normal, -1, axis) - normal))
    advance = sign * np.roll(phase, -1, axis) - phase
    return Steps(advance - TURN * np.rint((advance - expected) / TURN), sign)


def _frequency(period_mm: float) -> float:
    return float(TURN * STEP / (period_mm * PX_PER_MM))


def _nearest_gabor(flow: Flow) -> NDArray[np.int32]:
    period = np.log(_frequency(PERIODS_MM[0]) / flow.frequency) / float(np.log(PERIODS_MM[1] / PERIODS_MM[0]))
    angle = np.minimum(np.floor(flow.normal * (ANGLES / np.pi)), ANGLES - 1)
    return np.asarray(np.rint(period).clip(0, len(PERIODS_MM) - 1) * ANGLES + angle, np.int32)


@cache
def _gabors() -> Floats:
    y_mm, x_mm = (np.indices((SIDE, SIDE)) - (SIDE - 1) / 2) / PX_PER_MM
    angle = (np.arange(ANGLES)[:, None, None] + 0.5) * np.pi / ANGLES
    across = (x_mm * np.cos(angle) + y_mm * np.sin(angle)) / PERIODS_MM[:, None, None, None]
    along_mm = y_mm * np.cos(angle) - x_mm * np.sin(angle)
    bell = np.exp(-((across / ACROSS_PERIODS) ** 2 + (along_mm / ALONG_MM) ** 2) / 2)
    bell /= bell.sum((2, 3), keepdims=True)
    carrier = np.exp(-1j * TURN * across)
    kernels = bell * (carrier - (bell * carrier).sum((2, 3), keepdims=True))  # blind to an even grey
    return aligned(np.stack([kernels.real, kernels.imag], axis=2).reshape(-1, 2, SIDE, SIDE).astype(np.float32))
