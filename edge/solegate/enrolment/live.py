"""A live enrolment: the guest walks to and fro until there are five strides that agree, or is scanned."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from solegate.enrolment.enroller import NOUNS
from solegate.enrolment.vetting import drop_poor, vet_strides
from solegate.errors import ErrorCode, Refused, SolegateError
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
class LiveEnrolment:
    modality: Modality
    names: Collection[str]
    enrolled: list[bytes]  # strides that the guest has already, which new ones must be like
    deadline: float  # on time.monotonic()
    progress: Callable[[list[bytes], int, str], None]  # the captures kept, how many are needed, and a note
    done: Callable[[list[bytes]], None]
    failed: Callable[[SolegateError], None]
    kept: list[bytes] = field(default_factory=list)

    def report(self, note: str) -> None:
        self.progress(self.kept, NEEDED[self.modality], note)


class Reception:
    """Takes one live enrolment at a time. With no model, another person's stride is noticed only if it is heavier."""

    def __init__(self, recogniser: Callable[[], Recogniser | None], has_mat: bool, scans: "Scans | None") -> None:
        self._recogniser, self._has_mat, self._scans = recogniser, has_mat, scans
        self._enrolment: LiveEnrolment | None = None

    @property
    def is_busy(self) -> bool:
        return self._enrolment is not None

    def begin(self, enrolment: LiveEnrolment) -> None:
        if not (self._has_mat if enrolment.modality == "mat" else self._scans):
            sensor = "mat" if enrolment.modality == "mat" else "scanner"
            raise Refused(ErrorCode.WRONG_UNIT, f"This reception has no {sensor}.")
        if self._enrolment:
            raise Refused(
                ErrorCode.BUSY, "Another guest is being enrolled here. Wait, or cancel that with `enrol --cancel`."
            )
        if self._scans and enrolment.modality == "sole":
            self._scans.for_enrolment(partial(self._on_scan, enrolment))
        self._enrolment = enrolment
        enrolment.report(_FIRST_NOTES[enrolment.modality])

    def cancel(self) -> None:
        self._end(Refused(ErrorCode.CANCELLED, "The enrolment was cancelled. Nothing was kept."))

    def check_deadline(self) -> None:
        if (enrolment := self._enrolment) and time.monotonic() > enrolment.deadline:
            so_far = f"{len(enrolment.kept)} of {NEEDED[enrolment.modality]} {NOUNS[enrolment.modality]}"
            self._end(Refused(ErrorCode.TIMED_OUT, f"Time ran out with {so_far}. Nothing was kept."))

    def on_crossing(self, crossing: Crossing, _read_at: float) -> None:
        """Take a stride for the enrolment under way. Outside one, whoever crosses is neither compared nor recorded."""
        if (enrolment := self._enrolment) is None or enrolment.modality != "mat":
            return
        if crossing.stride is None:
            enrolment.report(_advice(crossing.flaw))
            return
        stride = crossing.stride.turned() if crossing.direction == "out" else crossing.stride
        self._take(enrolment, partial(self._keep, enrolment, stride.to_bytes()))

    def _on_scan(self, enrolment: LiveEnrolment, scan: Future[bytes]) -> None:
        def keep() -> str:
            enrolment.kept = [scan.result()]
            return "Good."

        if enrolment is self._enrolment:
            self._take(enrolment, keep)

    def _take(self, enrolment: LiveEnrolment, keep: Callable[[], str]) -> None:
        try:
            enrolment.report(keep())
        except SolegateError as error:
            self._end(error)
            return
        if len(enrolment.kept) == NEEDED[enrolment.modality]:
            self._enrolment = None
            enrolment.done(enrolment.kept)

    def _keep(self, enrolment: LiveEnrolment, stride: bytes) -> str:
        offered = enrolment.kept = [*enrolment.kept, stride]
        # Until there are five, too few strides could vote, and a stranger's might outvote the guest's.
        if enrolment.enrolled or len(offered) == NEEDED["mat"]:
            vetted = vet_strides(self._recogniser(), offered, enrolment.enrolled, enrolment.names)
        else:
            vetted = drop_poor(self._recogniser(), offered, enrolment.names)
        enrolment.kept = list(vetted.kept.values())
        return next(map(_advice, vetted.skipped.values()), "Good.")

    def _end(self, error: SolegateError) -> None:
        enrolment, self._enrolment = self._enrolment, None
        if enrolment:
            enrolment.failed(error)


def _advice(reason: str | None) -> str:
    return _ADVICE.get(reason or "", "That stride was no good. Walk again.")
