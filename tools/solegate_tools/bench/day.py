"""A busy day's 4,000 strides through one detector and model, while the offsets drift."""

import resource
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from solegate.access.risk import Risks
from solegate.arrays import Packed
from solegate.errors import PoorCapture
from solegate.evidence import Modality
from solegate.mat.detection import Detector
from solegate.mat.stream import Block
from solegate.mat.stride import Stride
from solegate.models.folder import ModelFolder, Part, write_model
from solegate.models.mat import MatModel
from solegate_tools.bench.figures import Figure
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.odd import barefoot
from solegate_tools.simulator.tread import press
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat

GUESTS, VISITS, ROUNDS = 40, 10, 10  # every round is the same 400 strides, with new noise and other offsets
DRIFT_COUNTS = 30  # each way, with periods of half an hour to two hours
REST_FRAMES = 40


def run() -> Iterator[Figure]:
    model, guests = _model(), [Walker(1000 + number) for number in range(GUESTS)]
    reception, door = Doorway(1), Doorway(2, drift_counts=DRIFT_COUNTS)
    templates = np.stack([model.template([reception.stride(guest) for _ in range(5)], []) for guest in guests])
    visits = [press(barefoot(guest, door.rng, door.geometry), door.geometry) for guest in guests * VISITS]
    detector = Detector(door.geometry)
    found, admitted, resident_mb, faults = np.zeros(ROUNDS), np.zeros(ROUNDS), [], set[int]()
    for turn in range(ROUNDS):
        for number, force_n in enumerate(visits):
            crossings = detector.feed(Block(door.sense(np.pad(force_n, ((REST_FRAMES, 10), (0, 0))))))
            if len(crossings) == 1 and crossings[0].stride:
                found[turn] += 100 / len(visits)
                admitted[turn] += _admits(model, crossings[0].stride, templates[number % GUESTS]) * 100 / len(visits)
            faults |= detector.faults().keys()
        resident_mb.append(_resident_mb())

    note = f"{ROUNDS * len(visits):,} in {detector.now_s / 3600:.1f} h"
    yield Figure("A day: strides found", found.mean(), "%", at_least=99.5, note=note)
    note = f"{admitted[0]:.1f}% in the first round, {admitted[-1]:.1f}% in the last; simulated feet"
    yield Figure("A day: worst fall in guests admitted", admitted[0] - admitted.min(), "%", at_most=2, note=note)
    yield Figure("A day: memory gained after the first round", resident_mb[-1] - resident_mb[0], "MB", at_most=2)
    yield Figure("A day: sensors wrongly reported", len(faults), "", at_most=0)


def _model() -> MatModel:
    workshop = Doorway(0)
    cohort = {str(seed): [workshop.stride(Walker(seed)) for _ in range(12)] for seed in range(30)}
    parts: dict[Modality, Part] = {"mat": train_mat(cohort, "plda", simulated=True)}
    with tempfile.TemporaryDirectory() as folder:
        return MatModel(ModelFolder(path := Path(folder, "model"), write_model(path, parts), parts))


def _admits(model: MatModel, stride: Stride, template: Packed) -> bool:
    with suppress(PoorCapture):
        evidence = model.compare([model.describe(stride)], template[None])
        return bool(evidence.rarity[0] >= Risks().needed_with_claim())
    return False


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
