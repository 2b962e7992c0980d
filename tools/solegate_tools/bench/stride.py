"""From samples to a decision, in the code that ships and in numpy, scipy and scikit-learn.

A door must take its samples as they come, and `score` is given a whole recording.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from solegate.access.happenings import Attempt
from solegate.access.matching import find_match
from solegate.access.risk import Risks
from solegate.arrays import Counts, Floats
from solegate.kernel.contact import Tracker
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block
from solegate.models.folder import ModelFolder
from solegate.models.mat import MatModel
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.looks import look_at_stride
from solegate.recognition.recognisers import StrideRecogniser
from solegate_tools.bench.figures import Figure, speedup
from solegate_tools.bench.plain_door import PlainDoor
from solegate_tools.bench.plain_tracker import PlainTracker
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat

GUESTS, WALKERS, COHORT = 10_000, 20, 40
BATCH_S = 0.02  # the most that still lets a door open within 50 ms. numpy gains more from a long batch than we do


def run() -> Iterator[Figure]:
    doorway = Doorway(0)
    walks = [doorway.walk(Walker(seed)) for seed in range(WALKERS)]
    batch = round(BATCH_S * doorway.geometry.rate_hz)
    feeds = {
        "at a door": [part for walk in walks for part in np.split(walk, range(batch, len(walk), batch))],
        "in recordings": walks,
    }
    yield from _integration(doorway, feeds)
    yield from _decision(doorway, feeds)


def _integration(doorway: Doorway, feeds: dict[str, list[Counts]]) -> Iterator[Figure]:
    rest = doorway.idle(3)
    ours, peer = partial(_contacts, _tracker(doorway.geometry, rest)), PlainTracker(doorway.geometry, rest).take
    for where, blocks in feeds.items():
        name = f"Integrating samples {where}, against numpy and scipy"
        yield speedup(name, _fed(ours, blocks), _fed(peer, blocks))
    peaks_n = [[contact.cumsum(axis=0).max() for block in blocks for contact in take(block)] for take in (ours, peer)]
    difference = abs(np.divide(peaks_n[0], peaks_n[1]) - 1).max()
    yield Figure(f"Largest difference in the peak force of {len(peaks_n[0])} steps", 100 * difference, "%", at_most=1)


def _tracker(geometry: Geometry, rest: Counts) -> Tracker:
    """The kernel's tracker, with the offsets and the noise of a mat at rest."""
    newtons_per_count = 1 / (geometry.counts_per_newton_per_s * geometry.rate_hz)
    tracker = Tracker(geometry.per_mat, geometry.rate_hz, geometry.scans_per_frame, newtons_per_count, least_noise_n=0)
    *_, survey = filter(None, tracker.take(rest))
    tracker.set_noise(survey.noise, np.zeros_like(survey.moving), survey)
    for mat in (0, 1):
        tracker.zero(mat, survey)
    return tracker


def _contacts(tracker: Tracker, counts: Counts) -> list[Floats]:
    return [contact.changes_n for _ in tracker.take(counts) for mat in (0, 1) if (contact := tracker.collect(mat))]


def _decision(doorway: Doorway, feeds: dict[str, list[Counts]]) -> Iterator[Figure]:
    """The gallery has the walkers once each, and is filled up with the cohort again and again."""
    people = [[doorway.stride(Walker(seed)) for _ in range(10)] for seed in range(WALKERS + COHORT)]
    cohort, rest = people[WALKERS:], doorway.idle(3)
    rows = np.r_[:WALKERS, WALKERS + np.arange(GUESTS - WALKERS) % COHORT]
    trained = train_mat({str(number): walked for number, walked in enumerate(cohort)}, "plda", simulated=True)
    model = MatModel(ModelFolder(Path(), "", {"mat": trained}))
    templates = [model.template(walked, ()) for walked in people]
    gallery, detector = CalibratedGallery(StrideRecogniser(model)), Detector(doorway.geometry)
    for key, row in enumerate(rows):
        gallery.put(str(key), templates[row])
    detector.feed(Block(rest))

    def ours(counts: Counts) -> tuple[int, bool] | None:
        for crossing in detector.feed(Block(counts)):
            if crossing.stride:
                look = look_at_stride(model, model.describe(crossing.stride), gallery, now_s=0)
                match = find_match(look.evidence.rarity, look.valid, [], Risks(), Attempt())
                return int(look.evidence.score.argmax()), match is not None
        return None

    peer = PlainDoor(cohort, people, rows, rest).feed
    for where, blocks in feeds.items():
        name = f"Samples {where} to a decision among 10,000, against numpy and scikit-learn"
        lead = speedup(name, _fed(ours, blocks), _fed(peer, blocks))
        # With a whole recording at hand, most of our time goes on checks of the steps, which the peer does not make.
        yield lead if where == "at a door" else replace(lead, at_least=None)
    for who, decide in (("us", ours), ("the peer", peer)):
        best = [decision[0] for decision in map(decide, feeds["in recordings"]) if decision]
        right = sum(row == walker for walker, row in enumerate(best))
        yield Figure(f"Walkers of {WALKERS} who match themselves best, for {who}", right, "", at_least=WALKERS - 1)


def _fed(take: Callable[[Counts], object], blocks: Sequence[Counts]) -> Callable[[], object]:
    return lambda: [take(block) for block in blocks]
