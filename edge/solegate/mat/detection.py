"""From a stream of samples to crossings. The result does not depend on how the stream is cut into blocks.

    scans -> contacts (kernel.contact) -> force -> footfalls -> groups -> crossings

The kernel runs for every frame. The code here wakes when a contact ends, and for a survey every 0.3 s.
"""

from math import inf, pi

import numpy as np

from solegate.arrays import Floats
from solegate.broadcast import Broadcast
from solegate.kernel.contact import SURVEY_FRAMES, Contact, Survey, Tracker
from solegate.mat.crossing import ADVICE, Crossing, judge
from solegate.mat.footfall import Footfall, read_footfall
from solegate.mat.force import read_discs
from solegate.mat.geometry import Geometry
from solegate.mat.grouping import Grouper
from solegate.mat.health import SensorHealth
from solegate.mat.response.polarity import Polarity
from solegate.mat.response.response import Response
from solegate.mat.rest import Rest
from solegate.mat.stream import Block, Gap

__all__ = ["ADVICE", "Crossing", "Detector"]

_MATS = (0, 1)
_NOISE_N_PER_MM2 = 1.3e-4  # the least that thresholds assume of a frame, so that a quiet front end is not jumpy
_GAP_MARGIN_S = 0.15  # a step that is noticed this soon after a gap may have begun in it
_LONG_GAP_S = 0.5  # nothing is gained by waiting for the rest of a stride


class Detector:
    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.response = Response.ideal(geometry)  # until a ResponseLearner knows better
        self.judged: Broadcast[[Crossing, list[Footfall]]] = Broadcast()  # ahead of the verdict, so listeners are quick
        self._tracker = Tracker(
            geometry.per_mat,
            geometry.rate_hz,
            geometry.scans_per_frame,
            newtons_per_count=1 / (geometry.counts_per_newton_per_s * geometry.rate_hz),
            least_noise_n=_NOISE_N_PER_MM2 * pi * geometry.disc_mm**2 / 4,
        )
        self.polarity = Polarity(self._tracker.signs)
        self._health, self._rest, self._grouper = SensorHealth(geometry), Rest(), Grouper()
        self._gap_ended_s = -inf
        self.began_at_rest = False  # until a mat has rested for 0.3 s, no step on it is seen

    @property
    def now_s(self) -> float:
        """The sample clock. Gaps advance it."""
        return self._tracker.now_s

    @property
    def is_crossing(self) -> bool:
        """Whether a crossing has begun and has not been judged yet."""
        return self._tracker.is_pressed or self._grouper.is_waiting

    @property
    def force_n(self) -> Floats:
        """The force on each channel now. A load that has not moved for 1.2 s reads as zero."""
        force_n = self._tracker.force_n * self.polarity.signs
        return np.where(self._health.ignored, np.float32(0), force_n.clip(0)).ravel()

    def faults(self) -> dict[int, str]:
        """The channels that are `dead`, `stuck` or `noisy`."""
        return self._health.faults()

    def feed(self, samples: Block | Gap) -> list[Crossing]:
        if isinstance(samples, Gap):
            return self._skip(samples.lost_s)
        if samples.failed_channels:
            self._health.note_unanswered(samples.failed_channels)
            self._tracker.ignore(self._health.ignored)
        crossings = []
        for survey in self._tracker.take(samples.counts):
            if survey:
                self._learn(survey)
            crossings += self._follow_up()
        return crossings

    def finish(self) -> list[Crossing]:
        """End the stream, and return the last crossings. A step that is still on the mat is cut short, as by a gap."""
        for mat in _MATS:
            if self._tracker.is_loaded(mat):
                self._gap_ended_s = self.now_s
            self._tracker.release(mat)
        return self._follow_up() + self._completed(inf, [inf, inf])

    def _skip(self, lost_s: float) -> list[Crossing]:
        crossings = self.finish() if lost_s >= _LONG_GAP_S else []
        self._tracker.skip(lost_s)
        self._gap_ended_s = self.now_s
        return crossings

    def _learn(self, survey: Survey) -> None:
        if (noise_counts := self._health.note_survey(survey)) is not None:
            self._tracker.set_noise(noise_counts, self._health.ignored, survey)
        self._rest.note(survey, self._health.ignored)
        for mat in _MATS:
            # A piezo disc forgets a steady load, and so must we: a parked bag, or a jump in the offsets.
            stale = self._tracker.pressed_since_s(mat) < inf and self._rest.has_settled(mat)
            if stale or (not self._tracker.is_zeroed(mat) and self._rest.is_still(mat)):
                self._tracker.zero(mat, survey)
        if self._tracker.frame == SURVEY_FRAMES:
            self.began_at_rest = all(map(self._tracker.is_zeroed, _MATS))

    def _follow_up(self) -> list[Crossing]:
        """Read the contacts that have just ended, and judge the groups that are now complete."""
        contacts = [contact for mat in _MATS if (contact := self._tracker.collect(mat))]
        pressed_since_s = [self._tracker.pressed_since_s(mat) for mat in _MATS]
        footfalls = [footfall for contact in contacts if (footfall := self._read(contact))]
        crossings = []
        if footfalls:  # they must not join a group that was complete before they began
            began_s = {footfall.mat: footfall.start_s for footfall in footfalls}
            crossings = self._completed(self.now_s, [began_s.get(mat, pressed_since_s[mat]) for mat in _MATS])
            self._grouper.add(footfalls)
        return crossings + self._completed(self.now_s, pressed_since_s)

    def _read(self, contact: Contact) -> Footfall | None:
        reading = read_discs(contact, self.polarity.signs[contact.mat], self.geometry)
        return read_footfall(reading, self.response, self._health.bad(contact.mat), self.geometry)

    def _completed(self, now_s: float, pressed_since_s: list[float]) -> list[Crossing]:
        return [self._judge(group) for group in self._grouper.complete(now_s, pressed_since_s)]

    def _judge(self, group: list[Footfall]) -> Crossing:
        crossing = judge(group, self.geometry, spans_gap=self._gap_ended_s >= group[0].start_s - _GAP_MARGIN_S)
        if crossing.stride:  # odd crossings have holes of their own, and say nothing about the sensors
            self._health.note_steps({footfall.mat: footfall.force_n.max(axis=0) for footfall in group})
            for footfall in group:
                self.polarity.note_step(footfall.mat, footfall.reading.signs)
        self.judged.send(crossing, group)
        return crossing
