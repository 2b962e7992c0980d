"""Enrolling a guest from captures, whether they come from files or from reception's own sensors."""

import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from solegate.access.risk import Risks
from solegate.enrolment.vetting import Vetted, lookalikes, vet_scans, vet_strides
from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.protocol.messages import iso_time
from solegate.recognition.gallery import Snapshot
from solegate.recognition.recognisers import Recogniser
from solegate.roster.record import PURPOSES, Record
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.site.writer import RosterWriter
from solegate.store.store import Store

FEWEST: dict[Modality, int] = {"mat": 3, "sole": 1}
MOST: dict[Modality, int] = {"mat": 20, "sole": 4}  # the newest are kept
MOST_OFFERED = 50
MOST_BYTES = 4 << 20  # of each modality, so that a dossier always fits in a message
NOUNS: dict[Modality, str] = {"mat": "strides", "sole": "scans"}


@dataclass(frozen=True)
class EnrolRequest:
    guest: str  # a name or a key
    known_as: Record | None  # when it was made
    operator: str  # who attests the guest's consent
    training: bool = False
    existing: Literal["add", "replace"] | None = None  # what to do with an enrolment that the guest already has


@dataclass(frozen=True)
class Enrolled:
    key: str
    held: dict[Modality, int]  # captures that the guest has now
    skipped: list[tuple[Modality, int, str]]  # each one's place among those offered, and why
    similar: list[str]  # keys


@dataclass(frozen=True)
class _Case:
    """One modality of a request, with all that is needed to examine it away from the loop."""

    modality: Modality
    offered: list[bytes]
    enrolled: list[bytes]
    recogniser: Recogniser | None = None
    others: Snapshot | None = None


@dataclass(frozen=True)
class _Finding:
    case: _Case
    vetted: Vetted
    similar: list[str]

    @property
    def captures(self) -> list[bytes]:
        return [*self.case.enrolled, *self.vetted.kept.values()][-MOST[self.case.modality] :]


def consent(given: bool, operator: str, clock: Clock) -> dict[str, Any]:
    return {"given": given, "time": iso_time(clock.now_s()), "operator": operator}


class Enroller:
    def __init__(
        self, store: Store, writer: RosterWriter, event_log: EventLog, risks: Risks, clock: Clock, loop: Loop
    ) -> None:
        self._store, self._writer, self._event_log = store, writer, event_log
        self._risks, self._clock, self._loop = risks, clock, loop

    def enrol(
        self,
        request: EnrolRequest,
        offered: Mapping[Modality, list[bytes]],
        then: Callable[[Callable[[], Enrolled]], None],
    ) -> None:
        """The captures are examined beside the loop. `then` gets the last step, which stores them or raises."""
        guest = self._writer.find_or_new(request.guest)
        cases = [self._case(request, guest, modality, captures) for modality, captures in offered.items()]
        self._loop.run_in_worker(
            "enrolment",
            lambda: [self._examine(case, request, guest) for case in cases],
            lambda findings: then(partial(self._store_findings, request, findings)),
        )

    def earlier_captures(self, request: EnrolRequest, guest: Record, modality: Modality) -> list[bytes]:
        if not guest[modality] or request.existing == "replace":
            return []
        if modality not in self._writer.keepers and request.existing is None:
            raise SolegateError(
                f"A guest of that name already has {NOUNS[modality]}, and this unit has no model to tell whether "
                "these are the same person's. Say --add or --replace, or use another name."
            )
        return self._store.guests.captures(guest.key, modality)

    def _case(self, request: EnrolRequest, guest: Record, modality: Modality, offered: list[bytes]) -> _Case:
        if len(offered) > MOST_OFFERED:
            raise SolegateError(f"That is {len(offered)} {NOUNS[modality]}, and the limit is {MOST_OFFERED}.")
        keeper = self._writer.keepers.get(modality)
        enrolled = self.earlier_captures(request, guest, modality)
        if keeper is None:
            return _Case(modality, offered, enrolled)
        return _Case(modality, offered, enrolled, keeper.recogniser, keeper.gallery.snapshot())

    def _examine(self, case: _Case, request: EnrolRequest, guest: Record) -> _Finding:
        names = (guest.key, guest.name)
        if case.modality == "mat":
            vetted = vet_strides(case.recogniser, case.offered, case.enrolled, names)
        else:  # a scan of the guest's other foot is like nothing that they have, so it is added on the operator's word
            like = [] if request.existing == "add" else case.enrolled
            vetted = vet_scans(case.recogniser, case.offered, like, names)
        if case.recogniser is None or case.others is None:
            return _Finding(case, vetted, [])
        similar = lookalikes(case.recogniser, list(vetted.kept.values()), case.others, self._risks)
        return _Finding(case, vetted, [key for key in similar if key != guest.key])

    def _store_findings(self, request: EnrolRequest, outcome: Future[list[_Finding]]) -> Enrolled:
        findings, now = outcome.result(), self._writer.roster.find(request.guest)
        if _basis(now) != _basis(request.known_as):
            raise SolegateError("That guest was changed or erased meanwhile. Look at them, and enrol again if need be.")
        for finding in findings:
            _check_enough(finding)
        guest = self._writer.find_or_new(request.guest)
        captures = {finding.case.modality: finding.captures for finding in findings}
        facts: dict[str, Any] = {
            modality: {"id": secrets.token_hex(8), "captures": len(held), "time": self._clock.now_s()}
            for modality, held in captures.items()
        }
        for purpose in PURPOSES[: 1 + request.training]:
            if not guest.consents_to(purpose):  # restating it could undo a withdrawal elsewhere
                facts[purpose] = consent(True, request.operator, self._clock)
        self._writer.set(guest, facts, captures)
        held = {modality: len(kept) for modality, kept in captures.items()}
        similar = sorted({key for finding in findings for key in finding.similar})
        self._event_log.event("enrolled", guest.key, captures=held, similar=len(similar))
        skipped = [(f.case.modality, index, why) for f in findings for index, why in sorted(f.vetted.skipped.items())]
        return Enrolled(guest.key, held, skipped, similar)


def _basis(guest: Record | None) -> object:
    return guest and (guest.key, guest["recognition"], guest["training"], guest["mat"], guest["sole"])


def _check_enough(finding: _Finding) -> None:
    modality, kept, skipped = finding.case.modality, finding.vetted.kept, finding.vetted.skipped
    noun, fewest = NOUNS[modality], FEWEST[modality]
    if not kept and finding.case.enrolled and "another_person" in skipped.values():
        cure = "--add for their other foot" if modality == "sole" else "--replace if their walk has changed"
        raise SolegateError(f"These {noun} are not like those of the guest of that name. Use another name, or {cure}.")
    if not kept or len(finding.captures) < fewest:
        reasons = f" (skipped: {', '.join(sorted(set(skipped.values())))})" if skipped else ""
        raise SolegateError(f"Too few {noun} are usable: {len(kept)} of {fewest}{reasons}. Capture some more.")
    if sum(map(len, finding.captures)) > MOST_BYTES:
        raise SolegateError(f"These {noun} come to over {MOST_BYTES >> 20} MB. Enrol fewer, with --replace.")
