"""A bare right foot rolling from heel to toe, drawn from textbook anatomy and gait. Nothing is fitted to data."""

from dataclasses import dataclass

import numpy as np

from solegate.arrays import Doubles
from solegate.mat.geometry import FRAME_HZ
from solegate_tools.simulator.tread import Tread, oval

# Places and radii are in foot lengths: x outwards, y from the heel. Phases are shares of the stance.
# fmt: off
_PADS = np.array([
    #  x     y     rx     ry    load  lands  peaks  lifts
    [ 0.00, 0.08, 0.095, 0.075, 1.10, -0.08, 0.06, 0.48],  # back of the heel
    [-0.03, 0.15, 0.085, 0.110, 1.15, -0.02, 0.18, 0.62],  # inner heel
    [ 0.04, 0.16, 0.080, 0.120, 0.95, -0.03, 0.17, 0.62],  # outer heel
    [ 0.08, 0.36, 0.060, 0.130, 0.17,  0.05, 0.35, 0.72],  # cuboid
    [ 0.11, 0.52, 0.065, 0.120, 0.19,  0.06, 0.45, 0.82],  # base of the fifth metatarsal
    [ 0.00, 0.44, 0.075, 0.170, 0.03,  0.10, 0.40, 0.70],  # arch, which only a flat foot loads
    [-0.11, 0.72, 0.070, 0.085, 0.55,  0.11, 0.78, 1.00],  # heads of the first to fifth metatarsals
    [-0.03, 0.74, 0.060, 0.085, 0.62,  0.10, 0.80, 1.01],
    [ 0.04, 0.72, 0.060, 0.085, 0.58,  0.08, 0.77, 0.99],
    [ 0.10, 0.69, 0.055, 0.085, 0.36,  0.07, 0.69, 0.96],
    [ 0.15, 0.64, 0.045, 0.075, 0.22,  0.06, 0.60, 0.92],
    [-0.12, 0.92, 0.055, 0.070, 0.40,  0.28, 0.88, 1.10],  # big toe, then the others
    [-0.02, 0.94, 0.030, 0.035, 0.08,  0.36, 0.88, 1.06],
    [ 0.05, 0.91, 0.028, 0.032, 0.06,  0.36, 0.86, 1.03],
    [ 0.11, 0.87, 0.026, 0.030, 0.04,  0.34, 0.84, 1.00],
    [ 0.16, 0.81, 0.024, 0.028, 0.02,  0.32, 0.80, 0.96],
])
# fmt: on
_HEEL, _MIDFOOT, _ARCH, _BALL, _BIG_TOE, _TOES = slice(0, 3), slice(3, 6), 5, slice(6, 11), 11, slice(11, 16)
BONE_TRAITS = (len(_PADS) + 1, 4)
HABIT_TRAITS = (len(_PADS) + 3, 4)


@dataclass(frozen=True, eq=False)
class Foot:
    """One foot's size, bones and habits of walking.

    The traits are standard normal for the population: a row for each pad, then rows for the whole foot.
    """

    length_mm: float
    bones: Doubles  # BONE_TRAITS: the same at every step
    habits: Doubles  # HABIT_TRAITS: how it is loaded, which varies from step to step

    def step(self, weight_n: float, stance_s: float, pace: float = 1) -> Tread:
        frames = round(stance_s * FRAME_HZ)
        phase = (np.arange(frames) + 0.5) / frames
        shares = self._loading(phase[:, None], pace)
        force_n = shares / shares.sum(axis=1, keepdims=True) * weight_n * self._ground_force(phase, pace)[:, None]
        return Tread(self._pads(), force_n).turned(6 + 4 * self.habits[-1, 3])  # people walk with their toes out

    def _pads(self) -> Doubles:
        own, (width, curve, toe_length, bunion) = self.bones[:-1], self.bones[-1]
        centres = _PADS[:, :2] + own[:, :2] * [0.008, 0.010]
        centres[:, 0] += 0.05 * curve * centres[:, 1].clip(0.3) ** 2 - 0.03 * curve
        centres[_BALL, 1] -= 0.015 * toe_length
        centres[_BIG_TOE, 0] += 0.025 * max(bunion, -0.5)
        scale = self.length_mm * np.array([np.exp(0.06 * width), 1])
        return oval((centres - [0.01, 0.5]) * scale, _PADS[:, 2:4] * np.exp(0.08 * own[:, 2:]) * scale)

    def _loading(self, phase: Doubles, pace: float) -> Doubles:
        """The relative load on each pad through the stance, as (frames, pads)."""
        own, (flatness, pronation, grip, heel_time) = self.habits[:-3], self.habits[-3]
        load = _PADS[:, 4] * np.exp(0.28 * own[:, 0] - 2.0 * pronation * _PADS[:, 0])
        load[_MIDFOOT] *= np.exp(0.7 * min(flatness, 2)) / pace
        load[_ARCH] *= np.exp(0.6 * min(flatness, 1))
        load[_TOES] *= np.exp(0.4 * grip) * pace
        lands, peaks, lifts = (_PADS[:, 5:] + own[:, 1:] * [0.015, 0.025, 0.015]).T
        lands[_HEEL], lifts[_BIG_TOE] = np.minimum(lands[_HEEL], -0.01), max(lifts[_BIG_TOE], 1.03)
        lifts[: _MIDFOOT.stop] += 0.06 * heel_time - 0.2 * (pace - 1)
        peaks = peaks.clip(lands + 0.04, lifts - 0.04)
        ramp = np.minimum((phase - lands) / (peaks - lands), (lifts - phase) / (lifts - peaks)).clip(0)
        shares: Doubles = load * np.sin(np.pi / 2 * ramp) ** 2 + 1e-9
        return shares

    def _ground_force(self, phase: Doubles, pace: float) -> Doubles:
        """The whole force over the stance, in body weights: the heel's jolt, then two humps that deepen with pace."""
        (depth, lean, landing, jolt), (push, wobble, tremor, _) = self.habits[-2:]
        time = phase + 0.015 * landing * np.sin(np.pi * phase) + 0.008 * push * np.sin(2 * np.pi * phase)
        third = np.clip(0.33 + 0.05 * depth + 0.3 * (pace - 1), 0.15, 0.65)
        harmonics = [1.15, 0.03 * lean, 1.15 * third, 0.012 * wobble, 0.03 + 0.012 * tremor]
        humps = np.sin(np.pi * time[:, None] * np.arange(1, 6)) @ harmonics
        force: Doubles = humps.clip(0) + 0.22 * pace * np.exp(0.3 * jolt - ((phase - 0.025) / 0.02) ** 2)
        return force
