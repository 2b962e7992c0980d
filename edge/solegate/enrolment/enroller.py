"""Enrolling a guest from captures, whether they come from files or from reception's own sensors."""

import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Literal

from solegate.access.risk import Risks
from solegate.enrolment.vetting import Vetted, lookalikes, vet_scans, vet_strides
from solegate.errors import ErrorCode, Refused
from solegate.evidence import Modality
from solegate.protocol.messages import iso_time
from solegate.recognition.gallery import Snapshot
from solegate.recognition.recognisers import Recogniser
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.guest import PURPOSES, Changes, Consent, Enrolment, Guest, Purpose
from solegate.roster.lookup import Target
from solegate.runtime.clock import Clock
from solegate.runtime.loop import Loop
from solegate.store.guests import Guests

FEWEST: dict[Modality, int] = {"mat": 3, "sole": 1}
MOST: dict[Modality, int] = {"mat": 20, "sole": 4}  # the newest are kept
MOST_OFFERED = 50
MOST_BYTES = 4 << 20  # of each modality, so that a dossier always fits in a message
NOUNS: dict[Modality, str] = {"mat": "strides", "sole": "scans"}


@dataclass(frozen=True)
class EnrolRequest:
    target: Target  # as the guest was when it was made
    operator: str  # who attests the guest's consent
    training: bool = False
    existing: Literal["add", "replace"] | None = None  # what to do with an enrolment that the guest already has
    learning: bool | None = None  # the guest's answer, if they gave one apart from their consent to recognition


@dataclass(frozen=True)
class Examined:
    """An enrolment that is fit to be written."""

    changes: Changes
    captures: dict[Modality, list[bytes]]  # all that the guest then has, of the modalities that were offered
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


@dataclass(frozen=True)
class Enroller:
    stored: Guests
    keepers: Mapping[Modality, TemplateKeeper]
    risks: Risks
    clock: Clock
    loop: Loop

    def examine(
        self,
        request: EnrolRequest,
        offered: Mapping[Modality, list[bytes]],
        then: Callable[[Callable[[], Examined]], None],
    ) -> None:
        """Vet the captures in a worker. `then` gets a call that returns the outcome, or raises."""
        cases = [self._case(request, modality, captures) for modality, captures in offered.items()]
        self.loop.run_in_worker(
            "enrolment",
            lambda: [self._examine(case, request) for case in cases],
            lambda findings: then(partial(self._conclude, request, findings)),
        )

    def earlier_captures(self, request: EnrolRequest, modality: Modality) -> list[bytes]:
        guest = request.target.guest
        if guest is None or modality not in guest.enrolments or request.existing == "replace":
            return []
        if modality not in self.keepers and request.existing is None:
            raise Refused(
                ErrorCode.ALREADY_ENROLLED,
                f"That guest already has {NOUNS[modality]}, and this unit has no model to tell whether these are the "
                "same person's. Say --add or --replace, or --new for another guest of that name.",
            )
        return self.stored.captures(guest.key, modality)

    def _case(self, request: EnrolRequest, modality: Modality, offered: list[bytes]) -> _Case:
        if len(offered) > MOST_OFFERED:
            raise Refused(
                ErrorCode.LIMIT, f"That is {len(offered)} {NOUNS[modality]}, and the limit is {MOST_OFFERED}."
            )
        enrolled = self.earlier_captures(request, modality)
        if keeper := self.keepers.get(modality):
            return _Case(modality, offered, enrolled, keeper.recogniser, keeper.gallery.snapshot())
        return _Case(modality, offered, enrolled)

    def _examine(self, case: _Case, request: EnrolRequest) -> _Finding:
        names = (request.target.key, request.target.name)
        if case.modality == "mat":
            vetted = vet_strides(case.recogniser, case.offered, case.enrolled, names)
        else:  # a scan of the guest's other foot is like nothing that they have, so it is added on the operator's word
            like = [] if request.existing == "add" else case.enrolled
            vetted = vet_scans(case.recogniser, case.offered, like, names)
        if case.recogniser is None or case.others is None:
            return _Finding(case, vetted, [])
        similar = lookalikes(case.recogniser, list(vetted.kept.values()), case.others, self.risks)
        return _Finding(case, vetted, [key for key in similar if key != request.target.key])

    def _conclude(self, request: EnrolRequest, outcome: Future[list[_Finding]]) -> Examined:
        findings, now_s = outcome.result(), self.clock.now_s()
        changes = _consents(request, iso_time(now_s))
        for finding in findings:
            _check_enough(finding)
            changes[finding.case.modality] = Enrolment(secrets.token_hex(8), len(finding.captures), now_s)
        return Examined(
            changes,
            captures={finding.case.modality: finding.captures for finding in findings},
            skipped=[
                (f.case.modality, index, why) for f in findings for index, why in sorted(f.vetted.skipped.items())
            ],
            similar=sorted({key for finding in findings for key in finding.similar}),
        )


def check_unchanged(then: Guest | None, now: Guest | None) -> None:
    """Refuse an enrolment that would undo a withdrawal, an erasure or another enrolment made while it was taken."""

    def basis(guest: Guest | None) -> object:
        return guest and (guest.key, *map(guest.consent, PURPOSES), guest.enrolments)

    if basis(then) != basis(now):
        raise Refused(
            ErrorCode.CHANGED_MEANWHILE,
            "That guest was changed or erased meanwhile. Look at them, and enrol again if need be.",
        )


def _consents(request: EnrolRequest, time: str) -> Changes:
    """The answers that an enrolment records. Where the guest has given the same before, the first record stands.

    A new consent to recognition covers learning, unless the guest declines or has ever answered that. One that was
    given earlier may have been to less.
    """
    guest = request.target.guest
    said = {purpose: consent.given for purpose in PURPOSES if guest and (consent := guest.consent(purpose))}
    answers: dict[Purpose, bool] = {"recognition": True}
    if request.learning is not None:
        answers["learning"] = request.learning
    elif "learning" not in said and not said.get("recognition"):
        answers["learning"] = True
    if request.training:
        answers["training"] = True
    changes: Changes = {}
    for purpose, given in answers.items():
        if given != said.get(purpose):
            changes[purpose] = Consent(given, time, request.operator)
    return changes


def _check_enough(finding: _Finding) -> None:
    modality, kept, skipped = finding.case.modality, finding.vetted.kept, finding.vetted.skipped
    noun, fewest = NOUNS[modality], FEWEST[modality]
    if not kept and finding.case.enrolled and "another_person" in skipped.values():
        cure = "--replace if their walk has changed"
        if modality == "sole":
            cure = "--add for their other foot. A file that states a wrong resolution needs --dpi"
        raise Refused(
            ErrorCode.ALREADY_ENROLLED,
            f"These {noun} are not like those of the guest of that name. Say --new for another guest, or {cure}.",
        )
    if not kept or len(finding.captures) < fewest:
        reasons = f" (skipped: {', '.join(sorted(set(skipped.values())))})" if skipped else ""
        raise Refused(
            ErrorCode.POOR_CAPTURES, f"Too few {noun} are usable: {len(kept)} of {fewest}{reasons}. Capture some more."
        )
    if sum(map(len, finding.captures)) > MOST_BYTES:
        raise Refused(ErrorCode.LIMIT, f"These {noun} come to over {MOST_BYTES >> 20} MB. Enrol fewer, with --replace.")
