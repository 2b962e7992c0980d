"""A step as the default method sees it: a short, blurred film in the foot's own frame."""

import numpy as np

from solegate.arrays import Floats
from solegate.errors import PoorCapture
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Step

PHASES = 10
ACROSS_MM = np.arange(-60, 61, 24)
ALONG_MM = np.arange(-144, 145, 24)
WIDTH = (PHASES + 1) * len(ACROSS_MM) * len(ALONG_MM) + 2


def step_features(step: Step, geometry: Geometry) -> Floats:
    frames = len(step.force_n)
    edges, frame = np.linspace(0, frames, PHASES + 1)[:, None], np.arange(frames)
    shares = (np.minimum(edges[1:], frame + 1) - np.maximum(edges[:-1], frame)).clip(0) * PHASES / frames
    film = np.sqrt(np.vstack([shares @ step.force_n, step.force_n.max(axis=0)]))
    if np.count_nonzero(film[-1]) < 3:
        raise PoorCapture("partial", "Too little of the foot is on the mat.")
    weight = film[-1] / film[-1].sum()
    x, y = (geometry.sensors_mm - weight @ geometry.sensors_mm).T
    angle = np.arctan2(2 * weight @ (x * y), weight @ (y * y - x * x)) / 2
    across = (x * np.cos(angle) - y * np.sin(angle))[:, None, None] - ACROSS_MM
    along = (x * np.sin(angle) + y * np.cos(angle))[:, None, None] - ALONG_MM[:, None]
    blur = np.exp(-(across**2 + along**2) / (2 * 21**2)).reshape(len(x), -1)
    return np.concatenate([(film @ blur).ravel(), [10 * np.log(step.stance_s), 30 * angle]], dtype=np.float32)


def mirrored(features: Floats) -> Floats:
    film = features[..., :-2].reshape(*features.shape[:-1], -1, len(ACROSS_MM))[..., ::-1]
    return np.concatenate([film.reshape(*features.shape[:-1], -1), features[..., -2:-1], -features[..., -1:]], -1)
