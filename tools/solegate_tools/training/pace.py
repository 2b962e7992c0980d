"""What a change of pace may do to a step, so that a model trained at one pace learns to overlook it.

A quicker walker lands harder, unloads more in mid-stance, leaves the heel sooner, and moves load from the midfoot and
the outer edge to the toes. People differ in how much of each they do, so each change is drawn on its own.
"""

from collections.abc import Sequence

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


def at_other_paces(prints: Prints, rng: np.random.Generator) -> Prints:
    def draw(deviation: float) -> Doubles:
        return rng.normal(0, deviation, (len(prints.stance_s), 1))

    across_mm, along_mm = prints.place_mm.transpose(2, 0, 1)
    sooner = draw(ROLL_STANCES[0]) * np.sin(np.pi * _TIME) ** 2 + draw(ROLL_STANCES[1]) * np.sin(2 * np.pi * _TIME)
    regions = sum(draw(size) * _bump(along_mm, at, width) for at, width, size in REGIONS_MM)
    peaks = sum(draw(size) * _bump(_TIME, at, width) for at, width, size in LOAD_PEAKS)

    pressure = _resampling(_TIME + sooner) @ prints.pressure_kpa
    pressure *= np.exp(regions + draw(SIDEWAYS_PER_MM) * across_mm)[:, None]
    pressure *= (np.exp(peaks) * prints.pressure_kpa.sum(axis=2) / (pressure.sum(axis=2) + 1e-6))[..., None]
    pressure *= np.exp(REST * _smooth_field(prints.place_mm, rng))
    stance_s = prints.stance_s * np.exp(draw(DURATION)[:, 0])
    return locate(pressure.astype(np.float32), stance_s.astype(np.float32), prints.geometry)


def seen_in(cohort: Sequence[Floats]) -> Floats:
    """How features change at a slow or a fast pace, judged by each person's own quicker and slower steps."""
    slopes = []
    for feet in cohort:
        changes = (feet - feet.mean(axis=0)).reshape(-1, feet.shape[-1])
        slower = changes[:, STANCE] / STANCE_SCALE
        slopes.append(slower @ changes / (slower @ slower + 1e-3))  # someone whose pace never varies says nothing
    return np.asarray(DURATION * np.mean(slopes, axis=0))


def _smooth_field(place_mm: Floats, rng: np.random.Generator) -> Floats:
    """(steps, PHASES, sensors): a random field with a deviation of one, made as a sum of plane waves."""
    steps = len(place_mm)
    in_time = rng.normal(0, 1 / REST_STANCES, (steps, 1, REST_WAVES)) * _TIME[:, None]
    in_time += rng.uniform(0, 2 * np.pi, (steps, 1, REST_WAVES))
    in_space = (place_mm @ rng.normal(0, 1 / REST_MM, (steps, 2, REST_WAVES))).swapaxes(1, 2)
    waves = np.cos(in_time) @ np.cos(in_space) - np.sin(in_time) @ np.sin(in_space)
    return np.asarray(waves * (2 / REST_WAVES) ** 0.5, np.float32)


def _bump(x: Doubles, at: float, width: float) -> Doubles:
    return np.asarray(np.exp(-0.5 * ((x - at) / width) ** 2))


def _resampling(times: Doubles) -> Doubles:
    """(steps, PHASES, PHASES): linear interpolation between the phases, at each step's own times."""
    phases_away = PHASES * abs(times.clip(_TIME[0], _TIME[-1])[..., None] - _TIME)
    return np.asarray((1 - phases_away).clip(0))
