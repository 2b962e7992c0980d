"""Handlers of enrolment, from files and live."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from solegate.control.call import Call, Later
from solegate.control.passes import PassEditor
from solegate.control.who import check_name_is_enough, who_of
from solegate.enrolment.enroller import Enroller, EnrolRequest, Examined, check_unchanged
from solegate.enrolment.live import LiveEnrolment, Reception
from solegate.errors import Refused, SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.mat.stride import Stride
from solegate.packing import unpack
from solegate.protocol import commands, results
from solegate.protocol.footprint import Footprint
from solegate.protocol.transit import Transit
from solegate.roster.guest import Changes
from solegate.roster.lookup import Target, find_or_new
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.site.writer import RosterWriter


@dataclass(frozen=True)
class EnrolmentHandlers:
    enroller: Enroller
    reception: Reception | Refused  # or why this unit enrols nobody live
    writer: RosterWriter
    passes: PassEditor
    event_log: EventLog
    transit: Transit
    loop: Loop

    def enrol(self, command: commands.Enrol) -> Later:
        target = self._target(command)
        # What is going to be refused is refused before the guest has walked.
        changes: Changes = {"passes": self.passes.add(target.guest, command.add_pass)} if command.add_pass else {}
        check_name_is_enough(who_of(command), target.guest, changes, self.passes.clock.now_s(), enrols=True)
        request = EnrolRequest(target, command.operator, command.training, command.existing, command.learning)
        if command.captures is None:
            return Later(partial(self._take_live, command, request))
        strides_and_scans = map(unpack, self.transit.unwrap(command, command.captures))
        return self._examine(command, request, dict(zip(MODALITIES, strides_and_scans, strict=False)))

    def cancel(self, _command: commands.CancelEnrolment) -> results.Done:
        reception = self._reception()
        if not reception.is_busy:
            raise SolegateError("Nobody is being enrolled here.")
        self.loop.post(reception.cancel)  # the enrolment's own reply is no part of this command's transaction
        return results.Done()

    def _take_live(self, command: commands.Enrol, request: EnrolRequest, call: Call) -> None:
        reception, modality = self._reception(), command.live
        enrolment = LiveEnrolment(
            modality=modality,
            names=(request.target.key, request.target.name),
            enrolled=self.enroller.earlier_captures(request, modality),
            deadline=time.monotonic() + command.timeout_s,
            progress=partial(self._report, command, call),
            done=lambda captures: call.complete(partial(self._examine, command, request, {modality: captures})),
            failed=call.fail,
        )
        reception.begin(enrolment)

    def _report(self, command: commands.Enrol, call: Call, kept: list[bytes], needed: int, note: str) -> None:
        prints = None
        if command.prints and command.live == "mat":
            prints = self.transit.wrap(command, (Footprint.of(Stride.from_bytes(each)).to_bytes() for each in kept))
        call.progress(len(kept), needed, note, prints)

    def _examine(
        self, command: commands.Enrol, request: EnrolRequest, captures: Mapping[Modality, list[bytes]]
    ) -> Later:
        def start(call: Call) -> None:
            self.enroller.examine(
                request, offered, lambda examined: call.complete(partial(self._save, command, request, examined))
            )

        if not (offered := {modality: some for modality, some in captures.items() if some}):
            raise SolegateError("The command holds no strides and no scans.")
        return Later(start)

    def _save(
        self, command: commands.Enrol, request: EnrolRequest, outcome: Callable[[], Examined]
    ) -> results.Enrolled:
        began = request.target
        before = self.writer.roster.guest(began.key) if began.guest else self._target(command).guest
        check_unchanged(began.guest, before)
        examined = outcome()
        changes = began.first_facts | examined.changes
        if command.add_pass:
            changes["passes"] = self.passes.add(before, command.add_pass)
        guest = self.writer.change(began.key, changes, command.operator, examined.captures)
        held = {modality: len(kept) for modality, kept in examined.captures.items()}
        self.event_log.event(
            "enrolled", guest.key, captures=held, similar=len(examined.similar), operator=command.operator
        )
        return results.Enrolled(
            guest_key=guest.key,
            created=before is None,
            before=self.passes.describe(before),
            after=self.passes.describe(guest),
            captures=held,
            skipped=[results.Skipped(modality=kind, index=index, reason=why) for kind, index, why in examined.skipped],
            similar=examined.similar,
        )

    def _target(self, command: commands.Enrol) -> Target:
        return find_or_new(self.writer.roster, who_of(command), namesake=command.new)

    def _reception(self) -> Reception:
        if isinstance(self.reception, Refused):
            raise self.reception.with_traceback(None)
        return self.reception
