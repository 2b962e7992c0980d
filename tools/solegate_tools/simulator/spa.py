"""Recordings and scans of invented people, as files."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from solegate.mat.geometry import Geometry
from solegate.mat.recording import write_recording
from solegate_tools.dataset.manifest import Row
from solegate_tools.parallel import each
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.lane import SimulatedLane, one_after_the_other
from solegate_tools.simulator.mark import mark_recording
from solegate_tools.simulator.odd import SCENES
from solegate_tools.simulator.walker import Walker

MAX_PEOPLE = 100_000  # the people of two seeds are never the same


@dataclass(frozen=True)
class Spa:
    folder: Path
    geometry: Geometry
    strides: int  # for each person
    scans: int
    scene: str = "barefoot"
    dpi: float = 150
    lane: bool = False

    def invent(self, people: int, seed: int) -> list[Row]:
        numbers = range(seed * MAX_PEOPLE + 1, seed * MAX_PEOPLE + people + 1)
        return [row for rows in each(self._invent_person, numbers, "Inventing people") for row in rows]

    def _invent_person(self, number: int) -> list[Row]:
        subject, rng = f"person-{number:03}", np.random.default_rng(number)
        (folder := self.folder / subject).mkdir(parents=True, exist_ok=True)
        condition = "" if self.scene == "barefoot" else self.scene
        recordings = [self._record(folder / f"stride-{n + 1:02}.wav", number, rng) for n in range(self.strides)]
        scans = [self._scan(folder / f"scan-{n + 1:02}.png", number, rng) for n in range(self.scans)]
        rows = [Row(subject, path, condition=condition, simulated=True) for path in recordings]
        return rows + [Row(subject, path, simulated=True) for path in scans]

    def _record(self, path: Path, person: int, rng: np.random.Generator) -> Path:
        """Record a person on a doorway of its own, so that the sensors' gains cannot tell who walked."""
        seed, scene = int(rng.integers(1 << 32)), partial(SCENES[self.scene], Walker(person), rng, self.geometry)
        if self.lane:
            counts = SimulatedLane(seed, self.geometry).play(one_after_the_other(scene(), scene()))
        else:
            counts = Doorway(seed, self.geometry).play(scene())
        write_recording(path, counts, self.geometry)
        mark_recording(path)
        return path

    def _scan(self, path: Path, person: int, rng: np.random.Generator) -> Path:
        from solegate_tools.simulator.sole import scan_of, write_scan  # OpenCV is slow to import

        return write_scan(path, scan_of(person, rng, self.dpi))
