"""The loops between a stored step and its features, through native/steps.c."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from solegate.arrays import Floats
from solegate.kernel import ffi, lib

LONGEST = 4096  # of any row that the kernel keeps on its stack


def expand_step(changes: bytes, loaded: bytes, frames: int, quantum: float) -> Floats:
    """The force as (frames, sensors), from each loaded sensor's 16-bit changes. `loaded` has a byte for each sensor."""
    if len(changes) != 2 * frames * (len(loaded) - loaded.count(0)):
        raise ValueError("the changes are not those of the loaded sensors")
    force = np.empty((frames, len(loaded)), np.float32)
    lib.sg_expand_step(changes, loaded, frames, len(loaded), quantum, _floats(force))
    return force


def average_phases(
    steps: Sequence[Floats], sensors: int, phases: int, left_out: float, margin: float
) -> tuple[Floats, Floats]:
    """Each step's mean force in equal phases, as (steps, phases, sensors), and how many frames all of them span.

    They cover the time in which it made its impulse, less a share `left_out` at each end, plus a `margin` of that time.
    """
    if not all(force.shape[1:] == (sensors,) and 0 < len(force) <= LONGEST for force in steps):
        raise ValueError(f"expected steps of {sensors} sensors and 1 to {LONGEST} frames")
    listed = [(_floats(force), len(force)) for force in steps]
    means, durations = np.empty((len(steps), phases, sensors), np.float32), np.empty(len(steps), np.float32)
    lib.sg_phases(listed, len(steps), sensors, phases, left_out, margin, _floats(means), _floats(durations))
    return means, durations


def locate_feet(pressure: Floats, sensors_mm: ArrayLike) -> tuple[Floats, Floats]:
    """The angle of each foot's long axis, and each sensor's place in the foot's own frame as (steps, sensors, 2).

    They come from the moments of the root of the peaks of `pressure`, which is (steps, phases, sensors).
    """
    steps, phases, sensors = pressure.shape
    if np.shape(sensors_mm) != (sensors, 2) or not 0 < sensors <= LONGEST:
        raise ValueError(f"cannot locate {pressure.shape} pressures on sensors at {np.shape(sensors_mm)}")
    angles, place_mm = np.empty(steps, np.float32), np.empty((steps, sensors, 2), np.float32)
    lib.sg_locate(_floats(pressure), _floats(sensors_mm), steps, phases, sensors, _floats(angles), _floats(place_mm))
    return angles, place_mm


def film(
    pressure: Floats,
    place_mm: Floats,
    exposures: Floats,
    peak_frame: int,
    points_mm: tuple[Floats, Floats],
    blur_mm: float,
    gain: float,
) -> Floats:
    """Blurred images of the root of each step's pressure, as (steps, frames, across, along).

    `pressure` is (steps, phases, sensors), and `place_mm` (steps, sensors, 2). `exposures` is (steps, phases, frames):
    the weight of each phase in each frame. One frame shows each sensor's peak instead.
    """
    (steps, phases, sensors), frames = pressure.shape, exposures.shape[2]
    across, along = map(len, points_mm)
    fits = place_mm.shape == (steps, sensors, 2) and exposures.shape[:2] == (steps, phases) and 0 <= peak_frame < frames
    if not (fits and all(0 < size <= LONGEST for size in (sensors, frames, across * along))):
        raise ValueError(f"cannot film {pressure.shape} pressures in {frames} frames of {across} x {along}")
    across_at, along_at = map(_floats, points_mm)
    camera = ffi.new("sg_camera *", (phases, frames, peak_frame, across, along, across_at, along_at, blur_mm, gain))
    images = np.empty((steps, frames, across, along), np.float32)
    lib.sg_film(camera, _floats(pressure), _floats(place_mm), _floats(exposures), steps, sensors, _floats(images))
    return images


def _floats(array: ArrayLike) -> Any:
    """A pointer to the array, or to a copy if it is not contiguous float32. It keeps what it points to alive."""
    return ffi.from_buffer("float[]", np.ascontiguousarray(array, np.float32))
