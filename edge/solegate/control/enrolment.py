"""Handlers of enrolment, from files and live."""

import time
from collections.abc import Callable, Mapping
from functools import partial

from solegate.control.call import Call
from solegate.enrolment.enroller import Enrolled, EnrolRequest
from solegate.enrolment.live import LiveEnrolment, Reception
from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.packing import unpack
from solegate.protocol import commands, results


def enrol(command: commands.Enrol, call: Call) -> None:
    known_as = call.unit.writer.roster.find(command.guest)
    request = EnrolRequest(command.guest, known_as, command.operator, command.training, command.existing)
    if command.captures is None:
        _take_live(call, request, command.live, command.timeout_s)
    else:
        strides_and_scans = map(unpack, call.transit.unwrap(command, command.captures))
        _examine(call, request, dict(zip(MODALITIES, strides_and_scans, strict=False)))


def cancel(_command: commands.CancelEnrolment, call: Call) -> results.Done:
    reception = _reception(call)
    if not reception.is_busy:
        raise SolegateError("Nobody is being enrolled here.")
    call.unit.store.on_commit(reception.cancel)
    return results.Done()


def _take_live(call: Call, request: EnrolRequest, modality: Modality, timeout_s: float) -> None:
    reception, unit = _reception(call), call.unit
    if (unit.mat if modality == "mat" else unit.scans) is None:
        raise SolegateError(f"This reception has no {'mat' if modality == 'mat' else 'scanner'}.")
    guest = unit.writer.find_or_new(request.guest)
    enrolment = LiveEnrolment(
        modality=modality,
        names=(guest.key, guest.name),
        enrolled=unit.enroller.earlier_captures(request, guest, modality),
        deadline=time.monotonic() + timeout_s,
        progress=call.progress,
        done=lambda captures: call.complete(partial(_examine, call, request, {modality: captures})),
        failed=call.fail,
    )
    reception.begin(enrolment, unit.scans)


def _examine(call: Call, request: EnrolRequest, captures: Mapping[Modality, list[bytes]]) -> None:
    def examined(store: Callable[[], Enrolled]) -> None:
        call.complete(lambda: _result(store()))

    if not any(captures.values()):
        raise SolegateError("The command holds no strides and no scans.")
    call.unit.enroller.enrol(request, {modality: some for modality, some in captures.items() if some}, examined)


def _result(enrolled: Enrolled) -> results.Enrolled:
    skipped = [results.Skipped(modality=kind, index=index, reason=why) for kind, index, why in enrolled.skipped]
    return results.Enrolled(guest_key=enrolled.key, captures=enrolled.held, skipped=skipped, similar=enrolled.similar)


def _reception(call: Call) -> Reception:
    call.require_running()
    if call.unit.reception is None:
        raise SolegateError("This unit is a door. Enrol live at a reception, or give files.")
    return call.unit.reception
