"""A flatbed with its lid off: things are put on the glass, never twice alike, and scanned."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from solegate.arrays import Floats, Pixels
from solegate.sole.scan import MM_PER_INCH, Scan
from solegate_tools.simulator.sole_skin import LENGTH_MM, PX_PER_MM, SKIN_GREY, WIDTH_MM, Surface

BED_MM = np.array([215.9, 297.0])
BED_GREY = 22
STRETCH_MM = 0.4  # how far skin slides from where a rigid foot would have it
RIDGE_GREY = 7
RIDGE_DPI = 200  # a coarser scan averages the ridges away
NOISE_GREY = 3
_LAID = tuple(round(side * PX_PER_MM) for side in BED_MM)  # the size at which things are laid out, before scanning
_BAND_ROWS = 128


@dataclass(frozen=True)
class Placed:
    surface: Surface
    right_mm: float = 0  # of the bed's centre
    down_mm: float = 0
    turn_deg: float = 0
    mirrored: bool = False


def scan_bed(things: Sequence[Placed], rng: Generator, dpi: float) -> Scan:
    layers = np.zeros((*_LAID[::-1], 4), np.float32)  # grey, carrier and twist, as in a Surface
    layers[..., 0] = BED_GREY + rng.normal(0, 1, _LAID[0])  # each sensor element leaves its own streak
    for thing in things:
        _lay(thing, layers, rng)
    dust = rng.integers(0, _LAID[::-1], (80, 2))
    layers[dust[:, 0], dust[:, 1], 0] += rng.uniform(10, 70, len(dust))
    layers[..., 0] *= rng.uniform(0.92, 1.08)
    return Scan(_expose(layers, rng, dpi), dpi)


def _lay(thing: Placed, layers: Floats, rng: Generator) -> None:
    surface, (x, y) = thing.surface, cv2.split(_sheet_positions(thing, rng))

    def moved(image: Floats) -> Floats:
        return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR))

    cover = cv2.GaussianBlur(moved(surface.cover), (3, 3), 0)
    layers[..., 0] += cover * (np.maximum(moved(surface.grey), 2 * BED_GREY) - layers[..., 0])
    if surface.carrier is not None and surface.twist is not None:
        np.copyto(layers[..., 1], moved(surface.carrier), where=cover > 0)
        layers[..., 2:] += moved(surface.twist) * (cover * layers[..., 0] * (RIDGE_GREY / SKIN_GREY))[..., None]


def _sheet_positions(thing: Placed, rng: Generator) -> Floats:
    """For each point of the bed, the point of the thing's sheet that lies on it."""
    x, y = np.meshgrid(*((np.arange(side) + 0.5) / side - 0.5 for side in (54, 74)))
    x_mm = x * BED_MM[0] - thing.right_mm
    y_mm = y * BED_MM[1] - thing.down_mm
    point = (x_mm + 1j * y_mm) * np.exp(-1j * np.radians(thing.turn_deg)) * rng.uniform(0.995, 1.005)
    slide = cv2.resize(rng.normal(0, STRETCH_MM, (6, 4, 2)), x.shape[::-1], interpolation=cv2.INTER_CUBIC)
    sheet_mm = np.dstack([-point.real if thing.mirrored else point.real, point.imag]) + slide
    return np.asarray(
        cv2.resize(((sheet_mm + np.array([WIDTH_MM, LENGTH_MM]) / 2) * PX_PER_MM).astype(np.float32), _LAID)
    )


def _expose(layers: Floats, rng: Generator, dpi: float) -> Pixels:
    """Render the layers as a scan's pixels, band by band: a whole bed at 600 dpi would take a gigabyte as floats."""
    columns, rows = (round(side * dpi / MM_PER_INCH) for side in BED_MM)
    pixels = np.empty((rows, columns), np.uint8)
    planes = cv2.split(layers)[: 4 if dpi >= RIDGE_DPI else 1]
    step = _LAID[0] / columns
    for top in range(0, rows, _BAND_ROWS):
        band = pixels[top : top + _BAND_ROWS]
        zoom = np.array([[step, 0, 0], [0, step, top * step]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        grey, *ridges = (
            cv2.warpAffine(plane, zoom, band.shape[::-1], None, flags, cv2.BORDER_REPLICATE) for plane in planes
        )
        if ridges:
            carrier, real, imaginary = ridges
            grey = grey + real * np.cos(carrier) - imaginary * np.sin(carrier)
        band[:] = (grey + (rng.random(band.shape, np.float32) - 0.5) * (2 * NOISE_GREY)).clip(0, 255)
    return pixels
