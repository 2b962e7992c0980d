"""Pressure on the mats, drawn in the terminal or as a picture."""

import io

import numpy as np
from rich.color import Color
from rich.style import Style
from rich.text import Text

from solegate.arrays import Doubles, Floats, Indices
from solegate.mat.geometry import Geometry

# From an empty mat to the highest pressure, rising in lightness, so that it also reads without colour vision.
_RAMP = np.array([(24, 24, 37), (70, 30, 120), (170, 50, 110), (240, 110, 50), (250, 200, 60), (255, 255, 200)])
_SHADES = 32
_GAP = "  "
FULL_N = 120  # about what a heel puts on one disc
TOUCH_N = 3  # a finger


def heat_map(force_n: Floats, geometry: Geometry, full_n: float | None = None, pixel_mm: float = 18) -> Text:
    """Draw one force for each sensor of a mat, or for each channel of both mats, which then stand side by side.

    Forward is up. `full_n` gets the brightest colour; by default it is the highest force.
    """
    shades, colours = _shades(force_n, geometry, full_n, pixel_mm), [Color.from_rgb(*each) for each in _palette()]
    lines = (
        Text(_GAP).join(
            Text.assemble(
                *(("▀", Style(color=colours[top], bgcolor=colours[low])) for top, low in mat[row : row + 2].T)
            )
            for mat in shades
        )
        for row in range(0, shades.shape[1], 2)
    )
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


def heat_png(force_n: Floats, geometry: Geometry, full_n: float | None = None) -> bytes:
    """The same as a small PNG, which a browser smooths as it enlarges it."""
    from PIL import Image

    mats = np.hstack(list(_shades(force_n, geometry, full_n, pixel_mm=10)))
    Image.fromarray(_palette().astype(np.uint8)[mats]).save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def _shades(force_n: Floats, geometry: Geometry, full_n: float | None, pixel_mm: float) -> Indices:
    mats = np.reshape(force_n, (-1, geometry.per_mat)).clip(0)
    pictures = _interpolate(np.sqrt(mats / max(full_n or mats.max(), 1)), geometry, pixel_mm)
    shades: Indices = np.rint(pictures.clip(0, 1) * (_SHADES - 1)).astype(np.intp)
    return shades


def _palette() -> Doubles:
    stops = np.linspace(0, _SHADES - 1, len(_RAMP))
    return np.stack([np.interp(range(_SHADES), stops, band) for band in _RAMP.T], axis=1)


def _interpolate(values: Floats, geometry: Geometry, pixel_mm: float) -> Floats:
    """Spread the sensors' values over pixels, as (mats, rows, columns). Rows come in pairs: a character holds two."""
    width_mm, length_mm = geometry.size_mm
    x = np.linspace(-width_mm / 2, width_mm / 2, round(width_mm / pixel_mm))
    y = np.linspace(length_mm / 2, -length_mm / 2, 2 * round(length_mm / pixel_mm / 2))
    across, along = geometry.sensors_mm.T
    distance_mm = np.hypot(x[:, None] - across, y[:, None, None] - along)
    nearness = np.exp(-((distance_mm / (0.5 * geometry.pitch_mm)) ** 2)) + 1e-12
    pictures: Floats = np.einsum("rcs,ms->mrc", nearness / nearness.sum(axis=2, keepdims=True), values)
    return pictures
