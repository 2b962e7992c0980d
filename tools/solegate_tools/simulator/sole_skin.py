"""An invented right sole, lying flat: its outline, toes, creases and ridges. Every proportion here is made up."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline

from solegate.arrays import Doubles, Floats

PX_PER_MM = 4
WIDTH_MM, LENGTH_MM = 200, 300  # of the sheet that it is drawn on, whose centre is (0, 0)
SHEET = (LENGTH_MM * PX_PER_MM, WIDTH_MM * PX_PER_MM)
SKIN_GREY = 135

# In shares of the foot's width and length from its centre, with the big toe's side to the right and the toes up.
OUTLINE = np.array([
    (0.45, -0.29), (0.27, -0.315), (0.05, -0.335), (-0.2, -0.3), (-0.42, -0.225), (-0.5, -0.13), (-0.44, 0.0),
    (-0.35, 0.17), (-0.29, 0.34), (-0.2, 0.462), (0.05, 0.5), (0.3, 0.462), (0.39, 0.34), (0.37, 0.17), (0.41, 0.0),
    (0.5, -0.17),
])  # fmt: skip
TOE_ROOTS = np.array([(0.32, -0.28), (0.04, -0.31), (-0.13, -0.29), (-0.28, -0.25), (-0.4, -0.2)])
TOE_TIPS = np.array([(0.33, -0.5), (0.025, -0.485), (-0.16, -0.445), (-0.315, -0.39), (-0.435, -0.315)])
TOE_RADII = np.array([0.16, 0.1, 0.092, 0.088, 0.085])


@dataclass(frozen=True)
class Surface:
    """Anything that can be put on the glass, as maps of the sheet."""

    cover: Floats  # 1 where it hides the background
    grey: Floats
    carrier: Floats | None = None  # the phase of its ridges, were there no minutiae
    twist: Floats | None = None  # a complex factor of that wave, (real, imaginary), whose zeros are the minutiae


def invent_form(rng: Generator) -> tuple[Doubles, Doubles, Doubles]:
    """The foot's width and length, its outline without the toes, and its toes' tips, all in mm."""
    length = rng.uniform(225, 270)
    size = np.array([length * rng.uniform(0.34, 0.375), length])
    outline = (OUTLINE + rng.normal(0, (0.013, 0.003), OUTLINE.shape)) * size
    tips = (TOE_TIPS + rng.normal(0, (0.006, 0.008), TOE_TIPS.shape)) * size
    tips[1:, 1] += rng.normal(0, 3)  # Greek, square or Egyptian
    return size, outline, tips


@lru_cache(maxsize=4)
def invent_sole(seed: int, left: bool) -> Surface:
    """Draw a person's sole. Their two share a form and nothing else, and the left one is drawn as a right one."""
    size, outline, tips = invent_form(np.random.default_rng([seed, 0]))
    rng = np.random.default_rng([seed, 2 if left else 1])
    body = blob(outline + rng.normal(0, 0.5, outline.shape))
    cover, light = body, rounded(body, 5) * _arch(size, rng)
    for root, tip, radius in zip(TOE_ROOTS * size, tips, TOE_RADII * size[0] * rng.uniform(0.93, 1.05, 5), strict=True):
        along = (root - tip) / np.linalg.norm(root - tip)
        pad = limb(tip + radius * along, tip + 1.6 * radius * along, radius)
        neck = limb(tip + 1.5 * radius * along, root, 0.78 * radius)
        cover = np.maximum(cover, np.maximum(pad, neck))
        light = np.maximum(light, np.maximum(rounded(pad, 3), 0.78 * rounded(neck, 3)))
    return with_skin(cover, light * _creases(size, rng), np.array([0.25, -0.21]) * size, rng)


def with_skin(cover: Floats, light: Floats, whorl_mm: Doubles, rng: Generator) -> Surface:
    mottling = 1 + 0.04 * noise(rng, 12) + 0.02 * noise(rng, 3) + 0.022 * noise(rng, 1)
    x, y = sheet_mm(whorl_mm + rng.normal(0, 4, 2))
    rings_mm = np.hypot(x + 2 * noise(rng, 25), y + 2 * noise(rng, 25))
    twist = np.dstack([noise(rng, 2), noise(rng, 2)])  # about one zero in 8 mm2
    twist /= np.hypot(twist[..., :1], twist[..., 1:]) + 0.05
    return Surface(cover, SKIN_GREY * light * mottling, rings_mm * (2 * np.pi / rng.uniform(0.5, 0.6)), twist)


def sheet_mm(origin_mm: Doubles) -> tuple[Floats, Floats]:
    """The sheet's coordinates in mm from `origin_mm`, as a row of x and a column of y."""
    x, y = (np.arange(side, dtype=np.float32) for side in SHEET[::-1])
    left, top = (float(value) for value in _to_px(origin_mm))
    return (x[None] - left) / PX_PER_MM, (y[:, None] - top) / PX_PER_MM


def noise(rng: Generator, grain_mm: float) -> Floats:
    coarse = rng.standard_normal((round(LENGTH_MM / grain_mm), round(WIDTH_MM / grain_mm)), np.float32)
    return np.asarray(cv2.resize(coarse, SHEET[::-1], interpolation=cv2.INTER_CUBIC))


def blob(outline_mm: Doubles) -> Floats:
    """The inside of a smooth loop through some points."""
    loop = make_interp_spline(range(len(outline_mm) + 1), [*outline_mm, outline_mm[0]], bc_type="periodic")
    points = _to_px(loop(np.linspace(0, len(outline_mm), 400))).astype(np.int32)
    return np.asarray(cv2.fillPoly(np.zeros(SHEET, np.float32), [points], (1,)))


def limb(start_mm: Doubles, end_mm: Doubles, radius_mm: float) -> Floats:
    start, end = (_to_px(point).astype(int).tolist() for point in (start_mm, end_mm))
    return np.asarray(cv2.line(np.zeros(SHEET, np.float32), start, end, (1,), round(2 * radius_mm * PX_PER_MM)))


def rounded(shape: Floats, rim_mm: float) -> Floats:
    """How well a shape is lit: less at its rim, which curves away from the glass."""
    light, inside = np.zeros_like(shape), shape.astype(np.uint8)
    left, top, width, height = cv2.boundingRect(inside)
    box = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    depth = np.minimum(cv2.distanceTransform(inside[box], cv2.DIST_L2, 5) / (rim_mm * PX_PER_MM), 1)
    light[box] = shape[box] * (1 - 0.4 * (1 - depth) ** 2)
    return light


def _to_px(points_mm: Doubles) -> Doubles:
    return np.asarray((points_mm + np.array([WIDTH_MM, LENGTH_MM]) / 2) * PX_PER_MM)


def _arch(size: Doubles, rng: Generator) -> Floats:
    x, y = sheet_mm(np.array([0.42, rng.uniform(0.03, 0.12)]) * size)
    across, along = np.exp(-((x / rng.uniform(22, 42)) ** 2)), np.exp(-((y / rng.uniform(35, 55)) ** 2))
    return np.asarray(1 - rng.uniform(0.3, 0.45) * across * along)


def _creases(size: Doubles, rng: Generator) -> Floats:
    """The shading of a few deep folds behind the ball and many fine wrinkles. Each is bright on the lamp's side."""
    shade = np.ones(SHEET, np.float32)
    for count, spread, length_mm, width_mm, depth in ((9, 0.05, 36, 0.7, 0.55), (160, 0.2, 14, 0.35, 0.17)):
        lines = np.zeros(SHEET, np.uint8)
        for _ in range(count):
            heading = rng.normal(-0.2, 0.5) + np.cumsum(rng.normal(0, 0.12, 8))
            path = np.cumsum([np.cos(heading), np.sin(heading)], axis=1).T * length_mm / 8 * rng.uniform(0.5, 1.4)
            path += rng.normal((0.05, -0.05), (0.2, spread)) * size - path.mean(axis=0)
            points = (16 * _to_px(path)).astype(np.int32)
            cv2.polylines(lines, [points], False, (rng.uniform(120, 255),), 2, cv2.LINE_AA, shift=4)
        groove = cv2.GaussianBlur(lines.astype(np.float32), (0, 0), width_mm * PX_PER_MM) * (depth / 255)
        shade += 0.4 * np.roll(groove, round(2 * width_mm * PX_PER_MM), axis=0) - groove
    return shade
