"""A lane of two pairs of mats, each with electronics of its own: loads in, the counts of a recording out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solegate.arrays import Counts
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate_tools.simulator.doorway import LEAD_IN_S, LEAD_OUT_S, Doorway, Walks
from solegate_tools.simulator.tread import Tread, place_stride, press

_BOTH_DOWN = 0.18  # of a stance, as in `place_stride`


class Route(NamedTuple):
    """Someone's loads on each pair, in the order in which they meet the pairs. Both count from the same moment."""

    near: Sequence[Tread]
    far: Sequence[Tread]

    def later(self, seconds: float) -> "Route":
        return Route(*([tread.moved(later_s=seconds) for tread in treads] for treads in self))


def one_after_the_other(near: Sequence[Tread], far: Sequence[Tread], pause_s: float = 0) -> Route:
    """Join two scenes of one pair each, so that the second begins a step after the first, plus any pause."""
    last = max(near, key=lambda tread: tread.start_s + tread.duration_s)
    begins_s = last.start_s + (1 - _BOTH_DOWN) * last.duration_s + pause_s
    return Route(near, [tread.moved(later_s=begins_s) for tread in far])


class SimulatedLane:
    """Each call goes on in time where the last one ended."""

    def __init__(self, seed: int, geometry: Geometry | None = None) -> None:
        self.geometry = geometry or Geometry()
        self.pairs = [Doorway(2 * seed + pair, self.geometry) for pair in (0, 1)]
        self.rng = np.random.default_rng([seed, *b"lane"])

    def route(self, walker: Walks, pace: float = 1.0, pause_s: float = 0) -> Route:
        """A stride on each pair."""
        near, far = (place_stride(walker.stride(self.rng, pace), self.rng, self.geometry) for _ in self.pairs)
        return one_after_the_other(near, far, pause_s)

    def walk(self, walker: Walks, leaving: bool = False, pace: float = 1.0) -> Counts:
        return self.play(self.route(walker, pace), leaving=leaving)

    def play(self, *routes: Route, leaving: bool = False) -> Counts:
        """The samples of all these routes at once, with rest before and after. If `leaving`, they come from inside."""
        by_pair = [[tread for treads in on_pair for tread in treads] for on_pair in zip(*routes, strict=True)]
        untouched = np.zeros((0, self.geometry.channels), np.float32)
        forces_n = [press(treads, self.geometry) if treads else untouched for treads in by_pair]
        lead_in = round(LEAD_IN_S * FRAME_HZ)
        frames = lead_in + max(map(len, forces_n)) + round(LEAD_OUT_S * FRAME_HZ)
        force_n = np.hstack([np.pad(each, ((lead_in, frames - lead_in - len(each)), (0, 0))) for each in forces_n])
        parts = np.hsplit(force_n[:, ::-1] if leaving else force_n, len(self.pairs))
        return np.hstack([doorway.sense(part) for doorway, part in zip(self.pairs, parts, strict=True)])

    def idle(self, seconds: float) -> Counts:
        return np.hstack([doorway.idle(seconds) for doorway in self.pairs])
