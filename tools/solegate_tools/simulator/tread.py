"""Loads on the floor, and what the mats' sensors feel of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.geometry import FRAME_HZ, Geometry

_COVER_SPREAD_MM = 10  # the mat's cover blurs the rim of a disc over this width


@dataclass(frozen=True, eq=False)
class Tread:
    """One foot, wheel or stick on the floor: patches, each of which shares its force evenly among its points."""

    points_mm: Doubles  # (patches, points, 2): x to an entering guest's right, y forward from the first mat's centre
    force_n: Doubles  # (frames, patches) at FRAME_HZ
    start_s: float = 0.0

    @property
    def duration_s(self) -> float:
        return len(self.force_n) / FRAME_HZ

    def mirrored(self) -> "Tread":
        return replace(self, points_mm=self.points_mm * [-1, 1])

    def turned(self, degrees: float) -> "Tread":
        """The same tread turned clockwise about the origin, seen from above."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return replace(self, points_mm=self.points_mm @ [[cos, -sin], [sin, cos]])

    def moved(self, x_mm: float = 0, y_mm: float = 0, later_s: float = 0) -> "Tread":
        return Tread(self.points_mm + np.array([x_mm, y_mm]), self.force_n, self.start_s + later_s)

    def scaled(self, force: float) -> "Tread":
        return replace(self, force_n=self.force_n * force)

    def on_mat(self, mat: int, geometry: Geometry) -> Floats:
        """The force on each sensor of one mat, (frames, sensors)."""
        points = (self.points_mm.reshape(-1, 2) - [0, mat * geometry.spacing_mm]).astype(np.float32)
        sensors, reach_mm = geometry.sensors_mm.astype(np.float32), (geometry.disc_mm + _COVER_SPREAD_MM) / 2
        near = ((sensors > points.min(axis=0) - reach_mm) & (sensors < points.max(axis=0) + reach_mm)).all(axis=1)
        across, along = points[:, :1] - sensors[near, 0], points[:, 1:] - sensors[near, 1]
        share = ((reach_mm - np.sqrt(across * across + along * along)) / _COVER_SPREAD_MM).clip(0, 1)
        force_n = np.zeros((len(self.force_n), len(sensors)), np.float32)
        force_n[:, near] = self.force_n @ share.reshape(*self.points_mm.shape[:2], near.sum()).mean(axis=1)
        return force_n


def press(treads: Sequence[Tread], geometry: Geometry) -> Floats:
    """The force on every channel, (frames, channels), from time zero until the last tread lifts."""
    starts = [round(tread.start_s * FRAME_HZ) for tread in treads]
    frames = max(start + len(tread.force_n) for start, tread in zip(starts, treads, strict=True))
    force_n = np.zeros((frames, 2, geometry.per_mat), np.float32)
    for start, tread in zip(starts, treads, strict=True):
        for mat in (0, 1):
            force_n[start : start + len(tread.force_n), mat] += tread.on_mat(mat, geometry)
    return force_n.reshape(frames, -1)


def place_stride(feet: tuple[Tread, Tread], rng: np.random.Generator, geometry: Geometry) -> list[Tread]:
    """Put one foot on each mat, either first, as someone does who is not looking down. None of this is personal."""
    first, second = (
        feet[foot].turned(rng.uniform(-8, 8)).moved(rng.uniform(-40, 40), rng.uniform(-50, 50))
        for foot in rng.permutation(2)
    )
    # Both feet are on the ground for about the last sixth of a stance.
    return [first, second.moved(y_mm=geometry.spacing_mm, later_s=first.duration_s * rng.uniform(0.78, 0.86))]


def oval(centres_mm: Doubles, radii_mm: Doubles, points: int = 24) -> Doubles:
    """Points that fill ovals, as (patches, points, 2). They thin out towards the rim, so the pressure is a dome."""
    seed = np.arange(points)
    radius, angle = np.sqrt(1 - (1 - (seed + 0.5) / points) ** (2 / 3)), seed * np.pi * (3 - 5**0.5)
    unit = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    points_mm: Doubles = centres_mm[:, None] + radii_mm[:, None] * unit
    return points_mm
