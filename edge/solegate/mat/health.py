"""Finding the sensors that cannot be trusted, while the mat is in use."""

from functools import lru_cache

import numpy as np

from solegate.arrays import Floats, Indices, Mask
from solegate.kernel.contact import Survey
from solegate.mat.geometry import Geometry

_SURVEYS = 4  # a fault must last this many, 1.2 s, which is longer than a wheel or a heel rattles one sensor
_NOISY = 5  # times the noise of the typical channel
_LEAST_NOISE_COUNTS = 0.7  # with less, a healthy channel may hold one value
_RAIL_COUNTS = 1900
_RESTLESS_REVIEWS = 250  # 5 minutes, which is longer than anyone fidgets on a mat
_ALONE_WEIGHT = 32  # makes that 10 s
_RESTLESS_SENSORS = 2  # even a foot that stands still moves more than this
_PRESSED_N_PER_MM2 = 0.02
_DEAD_MISSES = 6


class SensorHealth:
    """Tracks which sensors are dead, stuck or noisy. One that works again is trusted again.

    Arrays are (mats, sensors).
    """

    def __init__(self, geometry: Geometry) -> None:
        shape = (2, geometry.per_mat)
        self._geometry = geometry
        self._surveys: list[Survey] = []
        self._unanswered, self._restless, self._misses = np.zeros((3, *shape), int)
        self._stuck, self._noisy = np.zeros((2, *shape), bool)
        self._faults: dict[int, str] = {}
        self._due = 1  # surveys in the next review
        self.ignored: Mask = np.zeros(shape, bool)  # a dead sensor is not ignored: it is silent, and may wake

    def faults(self) -> dict[int, str]:
        return dict(self._faults)

    def bad(self, mat: int) -> frozenset[int]:
        per_mat = self._geometry.per_mat
        return frozenset(channel % per_mat for channel in self._faults if channel // per_mat == mat)

    def note_unanswered(self, channels: frozenset[int]) -> None:
        """Ignore these channels for a while, because the bridge says that their ADC gave no proper reply."""
        self._unanswered.flat[list(channels)] = 2  # reviews, so that one whole review must pass without this
        self._conclude()

    def note_survey(self, survey: Survey) -> Floats | None:
        """Add a survey. If that completes a review of the sensors, return each channel's noise in counts.

        The first survey completes a review, and so does every fourth after it.
        """
        self._surveys.append(survey)
        if len(self._surveys) < self._due:
            return None
        noise_counts = self._review(self._surveys)
        self._surveys, self._due = [], _SURVEYS
        self._unanswered -= self._unanswered > 0
        self._conclude()
        return noise_counts

    def _review(self, surveys: list[Survey]) -> Floats:
        noise = np.array([survey.noise for survey in surveys])
        least_noise: Floats = noise.min(axis=0)
        frozen = ~noise.any(axis=0)
        alive = np.sort(least_noise[~frozen])
        # Where nothing moves at all, the front end is unplugged, not quiet.
        typical = float(alive[len(alive) // 2]) if len(alive) else _LEAST_NOISE_COUNTS
        self._stuck = frozen & ((typical >= _LEAST_NOISE_COUNTS) | (abs(surveys[-1].mean) > _RAIL_COUNTS))

        # Slow wandering has no roughness. It shows as a sensor that never rests, soonest if the others do.
        moving = np.array([survey.moving for survey in surveys])
        alone = (moving.any(axis=0) & ~self.ignored).sum(axis=1, keepdims=True) <= _RESTLESS_SENSORS
        self._restless = (self._restless + np.where(alone, _ALONE_WEIGHT, 1)) * moving.all(axis=0)
        rough = least_noise > _NOISY * max(typical, _LEAST_NOISE_COUNTS)
        self._noisy = rough | (self._restless >= _RESTLESS_REVIEWS)
        return least_noise

    def note_steps(self, peaks_n: dict[int, Floats]) -> None:
        """Count the prints in which a sensor read nothing although its neighbours were pressed.

        That is how a loose disc shows, since it still has its noise and offset.
        """
        firm_n = _PRESSED_N_PER_MM2 * np.pi * self._geometry.disc_mm**2 / 4
        for mat, peak_n in peaks_n.items():
            around = np.append(peak_n > firm_n, False)[neighbours(self._geometry)]
            enclosed = (around[:, :3] & around[:, 3:]).any(axis=1) & (around.sum(axis=1) >= 3)
            self._misses[mat] = (self._misses[mat] + enclosed) * (peak_n == 0)
        self._conclude()

    def _conclude(self) -> None:
        self.ignored = self._stuck | self._noisy | (self._unanswered > 0)
        dead = (self._unanswered > 0) | (self._misses >= _DEAD_MISSES) & ~self.ignored
        self._faults = {
            channel: "dead" if dead.flat[channel] else "stuck" if self._stuck.flat[channel] else "noisy"
            for channel in np.flatnonzero(dead | self.ignored).tolist()
        }


@lru_cache(maxsize=16)
def neighbours(geometry: Geometry) -> Indices:
    """Each sensor's neighbours as (sensors, 6), going round, so that n + 3 lies opposite n. -1 where there is none."""
    places = geometry.sensors_mm @ np.array([1, 1j])
    wanted = places[:, None] + geometry.pitch_mm * np.exp(1j * np.radians(np.arange(30, 360, 60)))
    found = abs(wanted[..., None] - places) < geometry.pitch_mm / 10
    return np.where(found.any(axis=2), found.argmax(axis=2), -1)
