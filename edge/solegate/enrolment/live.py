"""A live enrolment: the guest walks to and fro until there are five strides that agree, or is scanned."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from solegate.enrolment.enroller import NOUNS
from solegate.enrolment.vetting import drop_poor, vet_strides
from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.mat.crossing import ADVICE, Crossing
from solegate.recognition.recognisers import Recogniser

if TYPE_CHECKING:
    from solegate.entrance.scans import Scans

NEEDED: dict[Modality, int] = {"mat": 5, "sole": 1}
_FIRST_NOTES: dict[Modality, str] = {
    "mat": "Walk across the mat and back, barefoot and at an easy pace.",
    "sole": "Stand still on the glass.",
}
_ADVICE = ADVICE | {
    "another_person": "A stride was not like the others, and was dropped. Keep other people off the mat.",
    "carrying": "A stride was heavier than the others, and was dropped. Walk without carrying anything.",
}


@dataclass
class Sitting:
    modality: Modality
    names: Collection[str]
    enrolled: list[bytes]  # strides that the guest has already, which new ones must be like
    deadline: float  # on time.monotonic()
    progress: Callable[[int, int, str], None]  # captures kept, captures needed, and a note
    done: Callable[[list[bytes]], None]
    failed: Callable[[SolegateError], None]
    kept: list[bytes] = field(default_factory=list)

    def report(self, note: str) -> None:
        self.progress(len(self.kept), NEEDED[self.modality], note)


class Reception:
    def __init__(self, recogniser: Recogniser | None) -> None:
        """With no model, another person's stride is noticed only if it is heavier."""
        self._recogniser = recogniser
        self._sitting: Sitting | None = None

    @property
    def is_busy(self) -> bool:
        return self._sitting is not None

    def begin(self, sitting: Sitting, scans: "Scans | None") -> None:
        if self._sitting:
            raise SolegateError("Another guest is being enrolled here. Wait, or cancel that with `enrol --cancel`.")
        if scans and sitting.modality == "sole":
            scans.for_enrolment(partial(self._on_scan, sitting))
        self._sitting = sitting
        sitting.report(_FIRST_NOTES[sitting.modality])

    def cancel(self) -> None:
        self._end(SolegateError("The enrolment was cancelled. Nothing was kept."))

    def check_deadline(self) -> None:
        if (sitting := self._sitting) and time.monotonic() > sitting.deadline:
            so_far = f"{len(sitting.kept)} of {NEEDED[sitting.modality]} {NOUNS[sitting.modality]}"
            self._end(SolegateError(f"Time ran out with {so_far}. Nothing was kept."))

    def on_crossing(self, crossing: Crossing, _read_at: float) -> None:
        """Outside a sitting, whoever crosses is neither compared nor recorded."""
        if (sitting := self._sitting) is None or sitting.modality != "mat":
            return
        if crossing.stride is None:
            sitting.report(_advice(crossing.flaw))
            return
        stride = crossing.stride.turned() if crossing.direction == "out" else crossing.stride
        self._take(sitting, partial(self._keep, sitting, stride.to_bytes()))

    def _on_scan(self, sitting: Sitting, scan: Future[bytes]) -> None:
        def keep() -> str:
            sitting.kept = [scan.result()]
            return "Good."

        if sitting is self._sitting:
            self._take(sitting, keep)

    def _take(self, sitting: Sitting, keep: Callable[[], str]) -> None:
        try:
            sitting.report(keep())
        except SolegateError as error:
            self._end(error)
            return
        if len(sitting.kept) == NEEDED[sitting.modality]:
            self._sitting = None
            sitting.done(sitting.kept)

    def _keep(self, sitting: Sitting, stride: bytes) -> str:
        offered = sitting.kept = [*sitting.kept, stride]
        # Until there are five, too few strides could vote, and a stranger's might outvote the guest's.
        if sitting.enrolled or len(offered) == NEEDED["mat"]:
            vetted = vet_strides(self._recogniser, offered, sitting.enrolled, sitting.names)
        else:
            vetted = drop_poor(self._recogniser, offered, sitting.names)
        sitting.kept = list(vetted.kept.values())
        return next(map(_advice, vetted.skipped.values()), "Good.")

    def _end(self, error: SolegateError) -> None:
        sitting, self._sitting = self._sitting, None
        if sitting:
            sitting.failed(error)


def _advice(reason: str | None) -> str:
    return _ADVICE.get(reason or "", "That stride was no good. Walk again.")
