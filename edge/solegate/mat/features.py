"""What the default method measures of a step: a short, blurred film of the sole, and how the load travels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solegate.arrays import Floats, Indices
from solegate.kernel.steps import film
from solegate.mat.prints import PHASES, Prints, sensor_share_mm2, shares

STANCE, ANGLE = -2, -1  # the columns that hold them
HALF_WIDTH_MM, HALF_LENGTH_MM = 60, 144  # of the film, which holds the largest foot
ROLL_MM, ROLL_BLUR_MM = (-90, 100), 22  # the way that the centre of pressure goes, from the heel to the ball

# Training damps every feature alike, so these scales say how far each kind is trusted beside the film.
PATH_SCALE = 0.09
STANCE_SCALE = 6
ANGLE_SCALE = 19


@dataclass(frozen=True)
class Features:
    """How a model measures steps. Its card holds these settings, and a card that has none means the defaults."""

    frames: int = 10  # of the film, evenly spaced in time. An image of the peaks follows them.
    rolls: int = 0  # further frames, evenly spaced along the foot's roll. They depend less on the walker's timing.
    across: int = 6  # points of a frame
    along: int = 13
    blur_mm: float = 21  # at least half the pitch, so that it matters little where the sensors fell
    load_scale: float = 0.6

    @property
    def width(self) -> int:
        return len(self.mirror_order)

    def measure(self, prints: Prints) -> Floats:
        """The features of each step, as (steps, width): its film, load, centre of pressure, stance time and angle."""
        path_mm, load_n = _path_mm(prints), prints.load_n
        parts = [
            self._film(prints, self._roll_exposures(path_mm, load_n)),
            self.load_scale * np.sqrt(load_n),
            PATH_SCALE * path_mm,
            STANCE_SCALE * np.log(prints.stance_s),
            ANGLE_SCALE * prints.angle,
        ]
        return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)

    def mirrored(self, features: Floats) -> Floats:
        """The features of the same step made by the other foot."""
        return features[..., self.mirror_order] * self.mirror_sign

    @cached_property
    def mirror_order(self) -> Indices:
        """In a mirror the film turns over."""
        points = np.arange((self.frames + 1 + self.rolls) * self.across * self.along)
        turned = points.reshape(-1, self.across, self.along)[:, ::-1]
        return np.concatenate([turned.ravel(), len(points) + np.arange(3 * PHASES + 2)])

    @cached_property
    def mirror_sign(self) -> Floats:
        """In a mirror the path's sideways part and the angle change sign."""
        changing = np.concatenate([np.tile([-1, 1], PHASES), [1, -1]])
        return np.concatenate([np.ones(self.width - len(changing)), changing], dtype=np.float32)

    @cached_property
    def _exposures(self) -> Floats:
        return shares(np.linspace(0, PHASES, self.frames + 1), PHASES)

    @cached_property
    def _points_mm(self) -> tuple[Floats, Floats, Floats]:
        """Where the film is sampled across and along the foot, and where the rolls are taken."""
        return (
            np.linspace(-HALF_WIDTH_MM, HALF_WIDTH_MM, self.across, dtype=np.float32),
            np.linspace(-HALF_LENGTH_MM, HALF_LENGTH_MM, self.along, dtype=np.float32),
            np.linspace(*ROLL_MM, self.rolls, dtype=np.float32),
        )

    def _roll_exposures(self, path_mm: Floats, load_n: Floats) -> Floats:
        """(steps, rolls, PHASES): the weight of each phase in each roll. A place that was never reached stays dark."""
        weight = _bell(path_mm[:, None, :, 1] - self._points_mm[2][:, None], ROLL_BLUR_MM) * load_n[:, None]
        return np.asarray(weight / (weight.sum(axis=2, keepdims=True) + 20))

    def _film(self, prints: Prints, roll_exposures: Floats) -> Floats:
        """Blurred images of each step over time, then one of its peaks, then its rolls.

        They show the square root of pressure, whose noise is much the same under a heel as under an arch.
        """
        exposures = np.zeros((len(roll_exposures), self.frames + 1 + self.rolls, PHASES), np.float32)
        exposures[:, : self.frames], exposures[:, self.frames + 1 :] = self._exposures, roll_exposures
        return film(
            prints.pressure_kpa,
            prints.place_mm,
            exposures.swapaxes(1, 2),
            peak_frame=self.frames,
            points_mm=self._points_mm[:2],
            blur_mm=self.blur_mm,
            gain=sensor_share_mm2(prints.geometry) / (2 * np.pi * self.blur_mm**2),
        )


def _bell(distance_mm: Floats, width_mm: float) -> Floats:
    """The Gaussian weight of each distance. It has a floor, to keep clear of denormal numbers, which are slow."""
    return np.asarray(np.exp(np.maximum(distance_mm * distance_mm * (-0.5 / width_mm**2), -20)))


def _path_mm(prints: Prints) -> Floats:
    """The centre of pressure. A phase with next to no load leans to the foot's centre."""
    pressure = prints.pressure_kpa
    path_mm: Floats = pressure @ prints.place_mm / (pressure.sum(axis=2, keepdims=True) + 10)
    return path_mm
