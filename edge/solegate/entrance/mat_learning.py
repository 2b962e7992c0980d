"""A pair of mats learning from its traffic, in the moments when no guest waits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

from solegate.access.outcome import Decision
from solegate.access.risk import Risks
from solegate.broadcast import Broadcast
from solegate.entrance.learnt_mats import load_learnt, save_learnt
from solegate.entrance.level_search import FACTORS, LevelSearch
from solegate.errors import PoorCapture, SolegateError
from solegate.mat.detection import Crossing, Detector
from solegate.mat.footfall import Footfall
from solegate.mat.response.learner import ResponseLearner
from solegate.mat.response.response import Response
from solegate.mat.stride import Step, Stride
from solegate.recognition.looks import look_at_stride
from solegate.recognition.running import Recognition
from solegate.runtime.clock import Clock
from solegate.runtime.loop import Loop
from solegate.store.database import StoreFault
from solegate.store.store import Store

SAVE_EVERY = 16  # crossings. A power cut loses no more, and the SD card is spared.
_SAMPLED_GUESTS, _SAMPLE_EVERY = 12, 100  # enrolments that are read for their crosstalk, every so many crossings
_MOST_ENROLLED = 8  # of a guest's strides that theirs is compared with, so that it takes a few milliseconds


class MatLearning:
    """Feeds one detector's ResponseLearner, and keeps what it learns. A door also calls `learn_from_guests`."""

    def __init__(
        self,
        pair: int,
        detector: Detector,
        recognition: Recognition,
        risks: Risks,
        store: Store,
        clock: Clock,
        loop: Loop,
    ) -> None:
        self._pair, self._detector, self._recognition, self._risks = pair, detector, recognition, risks
        self._store, self._clock, self._loop = store, clock, loop
        self._saved = load_learnt(store.database, pair, detector.geometry)
        self._learner, self._search = ResponseLearner(detector, self._saved), LevelSearch(self._recognise)
        # A reception meets strangers only, and must not search for a level among them.
        self._admits: Callable[[], bool] = lambda: False
        # This detector's strides, each under its first step. A copy of a stride, such as a marked one, shares that.
        self._read_with: WeakKeyDictionary[Step, Response] = WeakKeyDictionary()
        self._held: WeakKeyDictionary[Step, list[Footfall]] | None = None  # until a stride proves to be a guest's
        self._sample_at = 0
        detector.judged.subscribe(self._on_judged)

    def learn_from_guests(
        self, admitted: Broadcast[[str, Sequence[Stride], Decision]], is_entrance: Callable[[], bool]
    ) -> None:
        """Also learn from admitted guests. A way out makes no search for the level, which compares all guests."""
        self._admits = is_entrance
        admitted.subscribe(self._on_admitted)

    def learn_only_from_guests(self) -> None:
        """Learn nothing from a crossing unless its feet let a guest in. So there is no search for the level either."""
        self._held = WeakKeyDictionary()

    def is_unsettled(self, stride: Stride) -> bool:
        """Whether these mats made the stride, and seem to be off by more than they have yet corrected."""
        return stride.first in self._read_with and self._learner.is_learning

    def close(self) -> None:
        with suppress(StoreFault):
            self._save()

    def _on_admitted(self, guest: str, strides: Sequence[Stride], decision: Decision) -> None:
        """Learn from the last stride of the attempt that these mats made.

        One that was followed by another capture was refused, and may be someone else's. It has just one vote.
        """
        if stride := next((each for each in reversed(strides) if each.first in self._read_with), None):
            self._search.note_admission(guest)
            if self._held and (footfalls := self._held.pop(stride.first, None)):
                self._loop.post_later(partial(self._learn_from_crossing, None, footfalls))
            self._loop.post_later(partial(self._learn_from_guest, guest, stride))

    def _on_judged(self, crossing: Crossing, footfalls: list[Footfall]) -> None:
        if crossing.stride:
            self._read_with[crossing.stride.first] = self._detector.response
        if self._held is None:
            inwards = crossing.stride if crossing.direction == "in" else None
            self._loop.post_later(partial(self._learn_from_crossing, inwards, footfalls))
        elif crossing.stride:
            self._held[crossing.stride.first] = footfalls

    def _learn_from_crossing(self, inwards: Stride | None, footfalls: list[Footfall]) -> None:
        self._learner.note_crossing(footfalls)
        if self._admits() and inwards and self._search.note_stride():
            for factor in FACTORS:
                self._loop.post_later(partial(self._try_level, factor, inwards))
        learnt = self._learner.learnt()
        if learnt.crosstalk and learnt.crossings >= self._sample_at and (enrolled := self._sample_enrolments()):
            self._learner.note_enrolments(enrolled)
            self._sample_at = learnt.crossings + _SAMPLE_EVERY
        is_due = learnt.crossings >= self._saved.crossings + SAVE_EVERY
        if is_due or not self._saved.crossings or learnt.backwards != self._saved.backwards:
            self._save()

    def _learn_from_guest(self, guest: str, stride: Stride) -> None:
        if enrolled := self._enrolled(guest, _MOST_ENROLLED):
            self._learner.note_guest(guest, stride, self._read_with[stride.first], enrolled)

    def _try_level(self, factor: float, stride: Stride) -> None:
        is_current = (self._read_with[stride.first].level == self._detector.response.level).all()
        if is_current and self._search.try_at(factor, stride):
            self._learner.note_level_off(factor)
            self._save()

    def _recognise(self, stride: Stride) -> str | None:
        """The guest whom a stride would match with no claim, whatever their pass."""
        if keys := self._guests():
            model, gallery = self._recognition.recognisers.mat, self._recognition.keepers["mat"].gallery
            with suppress(PoorCapture):
                rarity = look_at_stride(model, model.describe(stride), gallery, self._clock.now_s()).evidence.rarity
                return keys[int(rarity.argmax())] if rarity.max() >= self._risks.needed_among(len(keys)) else None
        return None

    def _guests(self) -> Sequence[str]:
        return self._recognition.keepers["mat"].gallery.keys if "mat" in self._recognition.keepers else ()

    def _sample_enrolments(self) -> list[Stride]:
        """A stride of each of a few guests. Keys are random, so the first in their order are a fair sample."""
        return [stride for guest in sorted(self._guests())[:_SAMPLED_GUESTS] for stride in self._enrolled(guest, 1)]

    def _enrolled(self, guest: str, most: int) -> list[Stride]:
        """The guest's first enrolled strides. There are none if the guest has just been erased."""
        captures = self._store.guests.captures(guest, "mat")[:most]
        with suppress(SolegateError):  # the templates report a damaged stride
            strides = [Stride.from_bytes(capture) for capture in captures]
            return [each for each in strides if each.geometry.per_mat == self._detector.geometry.per_mat]
        return []

    def _save(self) -> None:
        if (learnt := self._learner.learnt()) != self._saved:
            save_learnt(self._store.database, self._pair, learnt)
            self._saved = learnt
