"""What the default method measures of a step: a short, blurred film of the sole, and how the load travels."""

import numpy as np

from solegate.arrays import Floats
from solegate.mat.prints import PHASES, Prints, sensor_share_mm2, shares

FRAMES = 10  # of the film. An image of the peaks follows them.
ACROSS_MM = np.linspace(-60, 60, 6, dtype=np.float32)
ALONG_MM = np.linspace(-144, 144, 13, dtype=np.float32)
BLUR_MM = 21  # about half the pitch, so that it matters little where the sensors fell

# Training damps every feature alike, so these scales say how far each kind is trusted beside the film.
LOAD_SCALE = 0.6
PATH_SCALE = 0.09
STANCE_SCALE = 6
ANGLE_SCALE = 19

_EXPOSURES = shares(np.linspace(0, PHASES, FRAMES + 1), PHASES)
_FILM = np.arange((FRAMES + 1) * len(ACROSS_MM) * len(ALONG_MM)).reshape(-1, len(ACROSS_MM), len(ALONG_MM))
WIDTH = _FILM.size + 3 * PHASES + 2
STANCE, ANGLE = WIDTH - 2, WIDTH - 1  # the columns that hold them

# In a mirror the film turns over, and the path's sideways part and the angle change sign.
MIRROR_ORDER = np.r_[_FILM[:, ::-1].ravel(), _FILM.size : WIDTH]
MIRROR_SIGN = np.concatenate([np.ones(_FILM.size + PHASES), np.tile([-1, 1], PHASES), [1, -1]], dtype=np.float32)


def measure(prints: Prints) -> Floats:
    """The features of each step, as (steps, WIDTH): its film, load, centre of pressure, stance time and angle."""
    parts = [
        _film(prints),
        LOAD_SCALE * np.sqrt(prints.load_n),
        PATH_SCALE * _path_mm(prints),
        STANCE_SCALE * np.log(prints.stance_s),
        ANGLE_SCALE * prints.angle,
    ]
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


def mirrored(features: Floats) -> Floats:
    """The features of the same step made by the other foot."""
    return features[..., MIRROR_ORDER] * MIRROR_SIGN


def _film(prints: Prints) -> Floats:
    """Blurred images of each step over time, then one of its peaks.

    They show the square root of pressure, whose noise is much the same under a heel as under an arch.
    """
    pressure = prints.pressure_kpa
    frames = np.concatenate([_EXPOSURES @ pressure, pressure.max(axis=1, keepdims=True)], axis=1)
    across = _bell(prints.place_mm[:, None, :, 0] - ACROSS_MM[:, None])
    along = _bell(prints.place_mm[:, :, 1, None] - ALONG_MM)
    columns = (np.sqrt(frames)[:, :, None] * across[:, None]).reshape(len(frames), -1, frames.shape[2])
    film: Floats = columns @ along * (sensor_share_mm2(prints.geometry) / (2 * np.pi * BLUR_MM**2))
    return film


def _bell(distance_mm: Floats) -> Floats:
    """The Gaussian weight of each distance. It has a floor, to keep clear of denormal numbers, which are slow."""
    return np.asarray(np.exp(np.maximum(distance_mm * distance_mm * (-0.5 / BLUR_MM**2), -20)))


def _path_mm(prints: Prints) -> Floats:
    """The centre of pressure. A phase with next to no load leans to the foot's centre."""
    pressure = prints.pressure_kpa
    path_mm: Floats = pressure @ prints.place_mm / (pressure.sum(axis=2, keepdims=True) + 10)
    return path_mm
