"""What a change of pace may do to a step, so that a model trained at one pace learns to overlook it.

A quicker walker lands harder, unloads more in mid-stance, leaves the heel sooner, and moves load from the midfoot and
the outer edge to the toes. People differ in how much of each they do, so each change is drawn on its own.
"""

from dataclasses import dataclass

import numpy as np

from solegate.arrays import Doubles, Floats
from solegate.mat.features import STANCE, STANCE_SCALE
from solegate.mat.prints import PHASES, Prints, locate

# The times, places and widths are chosen: they are those of a walk's two load peaks and the dip between them, of the
# midfoot and of the toes. The nine sizes are measured. They were fitted by least squares to the change from the usual
# pace to the slow and to the fast one, for three walkers of Pataky et al. 2008 (P0, P4 and P8), and explain 74 to 83%
# of it. Each is the root mean square of those six fits, and serves as a standard deviation. With no unit, it is of a
# logarithm.
DURATION = 0.17
LOAD_PEAKS = ((0.17, 0.12, 0.21), (0.5, 0.11, 0.28), (0.8, 0.1, 0.11))  # when in the stance, how wide, how much
REGIONS_MM = ((0, 35, 0.38), (120, 25, 0.58))  # midfoot and toes: where along the foot, how wide, how much
SIDEWAYS_PER_MM = 0.012
ROLL_STANCES = (0.042, 0.02)  # how much sooner the foot rolls through its middle, and its first half against its second

# The rest of the change is unexplained, and is drawn as a smooth field of gain over the stance and the sole. Its size
# and its two scales were chosen by cross-validation on the same three walkers.
REST, REST_STANCES, REST_MM = 0.12, 0.12, 130
REST_WAVES = 12

_TIME = (np.arange(PHASES) + 0.5) / PHASES


@dataclass(frozen=True, eq=False)
class Changes:
    """A change of pace for each of some steps. The first axis of every array counts the steps."""

    sooner: Doubles  # (steps, PHASES), in stances
    regions: list[Doubles]  # the gain of each of REGIONS_MM
    peaks: Doubles  # (steps, PHASES)
    sideways: Doubles
    rest_in_time: Doubles  # (steps, PHASES, REST_WAVES): the phase of each plane wave
    rest_per_mm: Doubles  # (steps, 2, REST_WAVES): and its slope over the sole
    duration: Doubles

    @classmethod
    def draw(cls, steps: int, rng: np.random.Generator) -> "Changes":
        def draw(deviation: float) -> Doubles:
            return rng.normal(0, deviation, (steps, 1))

        waves = (steps, 1, REST_WAVES)
        middle, halves = map(draw, ROLL_STANCES)
        return cls(
            sooner=middle * np.sin(np.pi * _TIME) ** 2 + halves * np.sin(2 * np.pi * _TIME),
            regions=[draw(size) for _, _, size in REGIONS_MM],
            peaks=np.sum([draw(size) * _bump(_TIME, at, width) for at, width, size in LOAD_PEAKS], axis=0),
            sideways=draw(SIDEWAYS_PER_MM),
            rest_in_time=rng.normal(0, 1 / REST_STANCES, waves) * _TIME[:, None] + rng.uniform(0, 2 * np.pi, waves),
            rest_per_mm=rng.normal(0, 1 / REST_MM, (steps, 2, REST_WAVES)),
            duration=draw(DURATION)[:, 0],
        )

    def apply(self, prints: Prints) -> Prints:
        across_mm, along_mm = prints.place_mm.transpose(2, 0, 1)
        bumps = (_bump(along_mm, at, width) for at, width, _ in REGIONS_MM)
        regions = sum(gain * bump for gain, bump in zip(self.regions, bumps, strict=True))

        pressure = _resampling(_TIME + self.sooner) @ prints.pressure_kpa
        pressure *= np.exp(regions + self.sideways * across_mm)[:, None]
        pressure *= (np.exp(self.peaks) * prints.pressure_kpa.sum(axis=2) / (pressure.sum(axis=2) + 1e-6))[..., None]
        pressure *= np.exp(REST * self._rest(prints.place_mm))
        stance_s = prints.stance_s * np.exp(self.duration)
        return locate(pressure.astype(np.float32), stance_s.astype(np.float32), prints.geometry)

    def _rest(self, place_mm: Floats) -> Floats:
        """(steps, PHASES, sensors): a random field with a deviation of one, made as a sum of plane waves."""
        in_time = self.rest_in_time.astype(np.float32)
        in_space = (place_mm @ self.rest_per_mm.astype(np.float32)).swapaxes(1, 2)
        waves = np.cos(in_time) @ np.cos(in_space) - np.sin(in_time) @ np.sin(in_space)
        return np.asarray(waves * (2 / REST_WAVES) ** 0.5)


def seen_in(feet: Floats) -> Floats:
    """How one person's features change at a slow or a fast pace, judged by their own quicker and slower steps."""
    changes = (feet - feet.mean(axis=0)).reshape(-1, feet.shape[-1])
    slower = changes[:, STANCE] / STANCE_SCALE
    return np.asarray(DURATION * (slower @ changes) / (slower @ slower + 1e-3))  # an unvarying pace says nothing


def _bump(x: Doubles, at: float, width: float) -> Doubles:
    return np.asarray(np.exp(-0.5 * ((x - at) / width) ** 2))


def _resampling(times: Doubles) -> Doubles:
    """(steps, PHASES, PHASES): linear interpolation between the phases, at each step's own times."""
    phases_away = PHASES * abs(times.clip(_TIME[0], _TIME[-1])[..., None] - _TIME)
    return np.asarray((1 - phases_away).clip(0))
