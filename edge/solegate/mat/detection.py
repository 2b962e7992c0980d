"""From a stream of samples to crossings. The result does not depend on how the stream is cut into blocks."""

from math import inf

import numpy as np

from solegate.arrays import Floats
from solegate.kernel.contact import Contact, Survey, Tracker
from solegate.mat.crossing import ADVICE, Crossing, judge
from solegate.mat.footfall import Footfall, read_footfall
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.grouping import Grouper
from solegate.mat.health import Health
from solegate.mat.rest import Rest
from solegate.mat.stream import Block, Gap

__all__ = ["ADVICE", "Crossing", "Detector"]

_MATS = (0, 1)
_NOISE_N_PER_MM2 = 1.3e-4  # the least that thresholds assume of a frame, so that a quiet front end is not jumpy
_IGNORED_N = 1e9  # a noise that no force exceeds
_GAP_MARGIN_S = 0.15  # a step that is noticed this soon after a gap may have begun in it
_LONG_GAP_S = 0.5


class Detector:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._newtons_per_count = 1 / (geometry.counts_per_newton_per_s * geometry.rate_hz)
        self._tracker = Tracker(geometry.per_mat, geometry.scans_per_frame, self._newtons_per_count)
        self._health, self._rest, self._grouper = Health(geometry), Rest(), Grouper()
        self._least_noise_n = _NOISE_N_PER_MM2 * np.pi * geometry.disc_mm**2 / 4
        self._scans, self._lost_s = 0, 0.0
        self._frame_zero_s, self._gap_ended_s = 0.0, -inf
        self.began_at_rest = False  # until the mats have rested for 0.3 s, no step is seen

    @property
    def now_s(self) -> float:
        """The sample clock. Gaps advance it."""
        return self._scans / self._geometry.rate_hz + self._lost_s

    @property
    def force_n(self) -> Floats:
        """The force on each channel now."""
        return np.where(self._health.ignored, np.float32(0), self._tracker.force.clip(0)).ravel()

    def faults(self) -> dict[int, str]:
        """The channels that are `dead`, `stuck` or `noisy`."""
        return self._health.faults()

    def feed(self, samples: Block | Gap) -> list[Crossing]:
        if isinstance(samples, Gap):
            return self._skip(samples.lost_s)
        if samples.failed_channels:
            self._health.note_unanswered(samples.failed_channels)
            self._tracker.noise[self._health.ignored] = _IGNORED_N
        crossings, counts = [], samples.counts
        while len(counts):
            taken, has_news = self._tracker.take(counts)
            self._scans, counts = self._scans + taken, counts[taken:]
            if has_news:
                crossings += self._follow_up()
        return crossings

    def finish(self) -> list[Crossing]:
        """The stream has ended. A step that is still on the mat is cut short, as by a gap."""
        for mat in _MATS:
            if self._tracker.pressed_since(mat) is not None and not self._tracker.looks_empty(mat):
                self._gap_ended_s = self.now_s
            self._tracker.release(mat)
        return [crossing for mat in _MATS for crossing in self._collect(mat)] + self._completed(inf)

    def _skip(self, lost_s: float) -> list[Crossing]:
        crossings = self.finish() if lost_s >= _LONG_GAP_S else []
        self._tracker.skip()
        self._lost_s += lost_s
        self._frame_zero_s, self._gap_ended_s = self.now_s - self._tracker.frame / FRAME_HZ, self.now_s
        return crossings

    def _follow_up(self) -> list[Crossing]:
        crossings = [crossing for mat in _MATS for crossing in self._collect(mat)]
        if survey := self._tracker.survey():
            self._learn(survey)
            crossings += [crossing for mat in _MATS for crossing in self._zero_if_at_rest(mat, survey)]
        return crossings + self._completed(self.now_s)

    def _learn(self, survey: Survey) -> None:
        scans = self._geometry.scans_per_frame
        counts_to_n = scans**0.5 * self._newtons_per_count
        noise_counts = np.maximum(survey.noise, self._least_noise_n / counts_to_n)
        moving = survey.swing > 8 * noise_counts / scans**0.5
        self._health.note_survey(survey, moving)
        ignored = self._health.ignored
        self._rest.note(survey.mean, moving, ignored)
        self._tracker.noise[:] = np.maximum(self._health.noise_counts * counts_to_n, self._least_noise_n)
        if ignored.any():
            self._tracker.noise[ignored] = _IGNORED_N
            self._tracker.restart(ignored, survey.mean)

    def _zero_if_at_rest(self, mat: int, survey: Survey) -> list[Crossing]:
        """A piezo disc forgets a steady load, and so must we: a parked bag, or a jump in the offsets."""
        if not self._tracker.is_zeroed(mat):
            if self._rest.is_still(mat):
                self._tracker.zero(mat, survey.mean[mat])
                self.began_at_rest = self._scans < 0.4 * self._geometry.rate_hz and self._tracker.is_zeroed(1 - mat)
        elif self._tracker.pressed_since(mat) is not None and self._rest.has_settled(mat):
            jumped = self._tracker.offsets_differ(mat, survey.mean[mat])
            self._tracker.zero(mat, survey.mean[mat])
            if not jumped:
                return self._collect(mat)
            self._tracker.collect(mat)
        return []

    def _collect(self, mat: int) -> list[Crossing]:
        """Read a contact that has just ended. Returns the crossings that were over before it began."""
        contact = self._tracker.collect(mat)
        if contact is None or (footfall := self._read(mat, contact)) is None:
            return []
        earlier = self._completed(footfall.start_s, still_on=footfall)
        self._grouper.add(footfall)
        return earlier

    def _read(self, mat: int, contact: Contact) -> Footfall | None:
        noise_n, bad = self._tracker.noise[mat], self._health.bad(mat)
        return read_footfall(mat, contact, self._frame_zero_s, noise_n, bad, self._geometry)

    def _completed(self, now_s: float, still_on: Footfall | None = None) -> list[Crossing]:
        frames = [self._tracker.pressed_since(mat) for mat in _MATS]
        pressed_since = [inf if frame is None else self._frame_zero_s + frame / FRAME_HZ for frame in frames]
        if still_on:
            pressed_since[still_on.mat] = still_on.start_s
        return [self._judge(group) for group in self._grouper.complete(now_s, pressed_since)]

    def _judge(self, group: list[Footfall]) -> Crossing:
        crossing = judge(group, self._geometry, spans_gap=self._gap_ended_s >= group[0].start_s - _GAP_MARGIN_S)
        for footfall in group if crossing.stride else ():
            self._health.note_step(footfall.mat, footfall.force_n.max(axis=0))
        return crossing
