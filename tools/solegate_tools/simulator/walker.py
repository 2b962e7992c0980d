"""Invented people."""

import copy
from typing import Self

import numpy as np

from solegate_tools.simulator.anatomy import BONE_TRAITS, HABIT_TRAITS, Foot
from solegate_tools.simulator.tread import Tread

GRAVITY = 9.81
_ASYMMETRY = 0.45  # between a person's feet, as a share of the spread between people
_UNSTEADINESS = 0.8  # from step to step, likewise
_ODD_STEPS = 0.02  # the share that vary half as much again


class Walker:
    """An adult. The same seed is the same person."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng([seed, *b"walker"])
        size, build, tempo = rng.standard_normal(3).clip(-2.3, 2.3)
        self.seed = seed
        self.foot_mm = float(255 + 16 * size)
        self.mass_kg = float(74 * np.exp(0.11 * size + 0.11 * build))
        self.stance_s = float(0.69 * np.exp(0.03 * size + 0.07 * tempo))
        self._bones, self._habits = (
            (1 - _ASYMMETRY**2) ** 0.5 * rng.standard_normal(shape) + _ASYMMETRY * rng.standard_normal((2, *shape))
            for shape in (BONE_TRAITS, HABIT_TRAITS)
        )

    def stride(self, rng: np.random.Generator, pace: float = 1.0) -> tuple[Tread, Tread]:
        """A left and a right step, each centred on the origin. `pace` is the share of the usual speed."""
        pace *= np.exp(rng.normal(0, 0.04))
        return self._step(0, rng, pace).mirrored(), self._step(1, rng, pace)

    def carrying(self, kg: float) -> Self:
        laden = copy.copy(self)
        laden.mass_kg += kg
        return laden

    def as_child(self) -> Self:
        """The same person scaled down to a child of about four."""
        child = copy.copy(self)
        child.foot_mm, child.mass_kg, child.stance_s = self.foot_mm * 0.63, self.mass_kg * 0.22, self.stance_s * 0.72
        return child

    def _step(self, side: int, rng: np.random.Generator, pace: float) -> Tread:
        spread = _UNSTEADINESS * (1.5 if rng.random() < _ODD_STEPS else 1)
        habits = self._habits[side] + rng.normal(0, spread, HABIT_TRAITS)
        foot = Foot(self.foot_mm, self._bones[side], habits.clip(-3, 3))
        stance_s = self.stance_s / pace**0.7 * np.exp(rng.normal(0, 0.02))
        return foot.step(self.mass_kg * GRAVITY * rng.normal(1, 0.015), stance_s, pace)
