"""Learning the response of one detector's mats. None of this is on the way from toe-off to verdict."""

from collections import deque
from collections.abc import Sequence
from math import log

import numpy as np

from solegate.arrays import Indices
from solegate.mat.detection import Detector
from solegate.mat.footfall import Footfall
from solegate.mat.response.comparison import compare
from solegate.mat.response.crosstalk import crosstalk_in_stored, crosstalk_of, tally_shares
from solegate.mat.response.learnt import LearntResponse
from solegate.mat.response.poll import Poll
from solegate.mat.response.response import Response
from solegate.mat.stride import Stride

_FEWEST_STEPS, _MOST_STEPS = 6, 60  # that crosstalk is measured on
_SLIGHT_CROSSTALK = 0.004  # costs no guest their entry, and is within the noise of a few steps
# The standard deviations of one real stride's difference from its walker's enrolment.
_LEVEL_NOISE, _TILT_NOISE, _SPREAD_NOISE = 0.06, 0.05, 0.014
_MOST_TURNS, _AMONG = 4, 100  # a regular counts towards the gains this often among so many admissions


class ResponseLearner:
    """Keeps `detector.response` up to date, from anyone's steps and from admitted guests' strides."""

    def __init__(self, detector: Detector, learnt: LearntResponse) -> None:
        self._detector, self._geometry = detector, learnt.geometry
        self._crossings, self._comparisons = learnt.crossings, learnt.comparisons
        self._crosstalk, self._enrolled_crosstalk = learnt.crosstalk, learnt.enrolled_crosstalk
        self._tallies: deque[Indices] = deque(maxlen=_MOST_STEPS)
        self._level, self._tilt = Poll(learnt.level, _LEVEL_NOISE), Poll(learnt.tilt, _TILT_NOISE)
        self._spread = Poll(learnt.spread, _SPREAD_NOISE)
        self._gains = learnt.gains()
        self._agreed_gains = learnt.gains()  # as they were when enough guests last had a part in them
        self._turns: deque[str | None] = deque(maxlen=_AMONG)
        detector.polarity.signs.flat[list(learnt.backwards)] = -1
        self._backwards = detector.polarity.backwards
        self._apply()

    @property
    def is_learning(self) -> bool:
        """Whether the guests so far say that this mat's strides are off, and are too few to put that right."""
        return self._level.is_disputed or self._spread.is_disputed

    def note_crossing(self, footfalls: Sequence[Footfall]) -> None:
        """Learn from a crossing, even a refused one: crosstalk can make a bare foot look like a shoe."""
        self._crossings += 1
        scale = self._detector.response.scale
        steps_n = [each.reading.pinned_n * scale[each.mat] for each in footfalls if each.kind == "foot"]
        self._tallies.extend(tally_shares(step_n, self._geometry) for step_n in steps_n)
        if len(self._tallies) >= _FEWEST_STEPS:
            measured = crosstalk_of(self._tallies)
            self._crosstalk = measured if abs(measured) > _SLIGHT_CROSSTALK else 0
        backwards = self._detector.polarity.backwards
        self._gains.forget(np.setxor1d(backwards, self._backwards))  # whoever rewired it may have replaced it
        self._backwards = backwards
        self._apply()

    def note_enrolments(self, enrolled: Sequence[Stride]) -> None:
        """Measure the crosstalk in a sample of the guests' enrolled strides. Only what this mat adds is taken out."""
        self._enrolled_crosstalk = crosstalk_in_stored(enrolled)
        self._apply()

    def note_guest(self, guest: str, stride: Stride, read_with: Response, enrolled: Sequence[Stride]) -> None:
        """Learn from an admitted guest's stride, which the detector made with the response `read_with`."""
        difference = compare(stride, enrolled)
        first, second = difference.level + np.log(read_with.level)
        self._level.vote(guest, (first + second) / 2)
        self._tilt.vote(guest, (first - second) / 2)
        self._spread.vote(guest, difference.spread + read_with.spread)
        has_turn = self._turns.count(guest) < _MOST_TURNS
        self._turns.append(guest if has_turn else None)
        if has_turn:
            self._gains.note(difference.gain + np.log(read_with.gain), difference.weight)
        if self._level.has_quorum:
            self._agreed_gains = self._gains
        self._comparisons += 1
        self._apply()

    def note_level_off(self, factor: float) -> None:
        """Start afresh, because the mats read `factor` times what was believed. They may be new ones."""
        self._level.restart(self._level.result + log(factor))
        self._tilt.restart(0)
        self._spread.restart(0)
        self._gains, self._agreed_gains = (LearntResponse(geometry=self._geometry).gains() for _ in range(2))
        self._apply()

    def learnt(self) -> LearntResponse:
        return LearntResponse(
            geometry=self._geometry,
            crossings=self._crossings,
            comparisons=self._comparisons,
            backwards=self._detector.polarity.backwards.tolist(),
            crosstalk=self._crosstalk,
            enrolled_crosstalk=self._enrolled_crosstalk,
            level=self._level.result,
            tilt=self._tilt.result,
            spread=self._spread.result,
            gain_means=self._agreed_gains.mean.round(3).ravel().tolist(),
            gain_weights=self._agreed_gains.weight.round(2).ravel().tolist(),
        )

    def _apply(self) -> None:
        self._detector.response = self.learnt().response()
