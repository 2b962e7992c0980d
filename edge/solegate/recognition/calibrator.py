"""Keeping a gallery's calibration up with its guests, in a worker."""

from concurrent.futures import Future
from functools import partial

from solegate.evidence import Modality
from solegate.recognition.calibrated import CalibratedGallery, Check
from solegate.recognition.cross_check import Findings, cross_check
from solegate.runtime.loop import Loop

# Guests, by modality. A search among scans is slow, and keeps the door waiting for Python's lock, so few are made.
AT_THE_START: dict[Modality, int] = {"mat": 700, "sole": 24}
EACH_TICK: dict[Modality, int] = {"mat": 256, "sole": 1}
FLOOD = 50  # new guests in one tick, as when a new door fetches the roster
ESTIMATED_RARITY = 4.5  # what 440 guests vouch for


class Calibrator:
    def __init__(self, gallery: CalibratedGallery, modality: Modality, loop: Loop) -> None:
        self._gallery, self._modality, self._loop = gallery, modality, loop
        self._is_working, self._guests = False, 0

    def start(self) -> None:
        """Calibrate now, on this thread. A large gallery gets a first estimate from some of its guests."""
        self._gallery.calibrate(AT_THE_START[self._modality])
        self._guests = len(self._gallery.keys)

    def tick(self) -> None:
        """Start the work that is due. A flood of guests gets a first estimate, and the rest waits for its end."""
        before, self._guests = self._guests, len(self._gallery.keys)
        if self._guests >= before + FLOOD:
            self._gallery.expect_no_news()
            if self._gallery.measured_rarity >= ESTIMATED_RARITY:
                return
        if not self._is_working and (check := self._gallery.next_check(EACH_TICK[self._modality])):
            self._is_working = True
            work = partial(cross_check, self._gallery.recogniser, check.samples, check.gallery)
            self._loop.run_in_worker(f"calibration-{self._modality}", work, partial(self._done, check))

    def _done(self, check: Check, findings: Future[Findings]) -> None:
        self._loop.in_turns(self._gallery.take_in(check, findings.result()), on_end=self._end)

    def _end(self) -> None:
        self._is_working = False
