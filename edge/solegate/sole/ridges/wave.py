"""Ridges as a wave, whose phase goes once round from each ridge to the next.

Maps here hold a sample for every STEP x STEP pixels, and vectors are complex numbers, x + iy.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from solegate.arrays import Floats
from solegate.kernel.gabor import SIDE, STEP, steered_filter
from solegate.sole.ridges.minutiae import PX_PER_MM

P: dict[str, float] = {
    "tensor": 0.9,
    "across": 0.5,
    "along": 0.6,
    "usual": 0.52,
    "re_angle": 0.7,
    "re_freq": 1.2,
    "passes": 2,
    "first_across": 0.4,
    "pre": 0.7,
}
_ANGLES = 32
_PERIODS_PX = np.geomspace(0.35, 0.9, 8) * PX_PER_MM
TURN = 2 * np.pi


@dataclass(frozen=True)
class Flow:
    normal: Floats  # the angle across the ridges, from 0 to pi
    frequency: Floats  # in radians a pixel


@dataclass(frozen=True)
class Wave:
    """The phase is measured along the flow's normal, so it changes sign wherever that wraps from pi to 0."""

    flow: Flow
    amplitude: Floats
    right: Floats  # how far the phase advances to the next sample on the right
    down: Floats
    right_sign: Floats  # -1 where that sample's normal points the other way
    down_sign: Floats
    surprise: Floats


def trace_wave(relief: Floats) -> Wave:
    wave = _demodulate(relief, _flow_of_slopes(relief), P["first_across"])
    for _ in range(int(P["passes"]) - 1):
        wave = _demodulate(relief, _flow_of_phase(wave), P["across"])
    return wave


def smooth(samples: Floats, sigma_mm: float) -> Floats:
    """A wide Gaussian, taken at a quarter of the size, where it is cheap."""
    rows, columns = samples.shape
    small = cv2.resize(samples, (columns // 2, rows // 2), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_mm * PX_PER_MM / STEP / 2), (columns, rows)))


def halve(image: Floats) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=1 / STEP, fy=1 / STEP, interpolation=cv2.INTER_AREA))


def _flow_of_slopes(relief: Floats) -> Flow:
    soft = cv2.GaussianBlur(relief, (0, 0), P["pre"])
    dx, dy = cv2.Scharr(soft, -1, 1, 0), cv2.Scharr(soft, -1, 0, 1)
    normal = _mean_axis(halve(dx * dx - dy * dy), halve(2 * dx * dy), P["tensor"])
    return Flow(normal, np.full_like(normal, TURN / (P["usual"] * PX_PER_MM)))


def _flow_of_phase(wave: Wave) -> Flow:
    weight: Floats = wave.amplitude**2 + 1e-9
    dx, dy = wave.right, wave.down
    square = np.asarray(dx * dx + dy * dy + 1e-9)
    normal = _mean_axis(
        np.asarray(weight / square * (dx * dx - dy * dy)), np.asarray(weight / square * 2 * dx * dy), P["re_angle"]
    )
    return Flow(normal, smooth(weight * np.sqrt(square), P["re_freq"]) / smooth(weight, P["re_freq"]) / STEP)


def _mean_axis(cosine: Floats, sine: Floats, sigma_mm: float) -> Floats:
    """Axes are averaged with their angles doubled, so that opposite directions agree."""
    return np.asarray((np.arctan2(-smooth(sine, sigma_mm), -smooth(cosine, sigma_mm)) + np.pi) / 2)


def _demodulate(relief: Floats, flow: Flow, across: float) -> Wave:
    angle = np.minimum((flow.normal * (_ANGLES / np.pi)).astype(np.int32), _ANGLES - 1)
    steps = np.log(float(TURN / _PERIODS_PX[0]) / flow.frequency) / float(np.log(_PERIODS_PX[1] / _PERIODS_PX[0]))
    period = np.rint(steps).clip(0, len(_PERIODS_PX) - 1).astype(np.int32)
    response = steered_filter(relief, _gabors(across, P["along"]), period * _ANGLES + angle)
    phase = np.angle(response)
    right, right_sign, s1 = _advance(phase, flow.normal, STEP * flow.frequency * np.cos(flow.normal), axis=1)
    down, down_sign, s2 = _advance(phase, flow.normal, STEP * flow.frequency * np.sin(flow.normal), axis=0)
    return Wave(flow, np.abs(response), right, down, right_sign, down_sign, s1 * s1 + s2 * s2)


def _advance(phase: Floats, normal: Floats, expected: Floats, axis: int) -> tuple[Floats, Floats, Floats]:
    """A step in phase is known only up to whole turns. Take the one that is nearest to what the flow expects."""
    sign = np.copysign(np.float32(1), np.pi / 2 - np.abs(np.roll(normal, -1, axis) - normal))
    step = sign * np.roll(phase, -1, axis) - phase
    step -= TURN * np.rint((step - expected) / TURN)
    return step, sign, step - expected


@cache
def _gabors(across_periods: float, along_mm: float) -> Floats:
    y, x = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    angle = (np.arange(_ANGLES)[:, None, None] + 0.5) * np.pi / _ANGLES
    across = (x * np.cos(angle) + y * np.sin(angle)) / _PERIODS_PX[:, None, None, None]
    along = (y * np.cos(angle) - x * np.sin(angle)) / PX_PER_MM
    bell = np.exp(-((across / across_periods) ** 2 + (along / along_mm) ** 2) / 2)
    bell /= bell.sum((2, 3), keepdims=True)
    carrier = np.exp(-1j * TURN * across)
    kernels = bell * (carrier - (bell * carrier).sum((2, 3), keepdims=True))  # blind to an even grey
    return np.stack([kernels.real, kernels.imag], axis=2).reshape(-1, 2, SIDE, SIDE).astype(np.float32)
