"""Handlers of enrolment, from files and live."""

import time
from collections.abc import Callable, Mapping
from functools import partial

from solegate.control.call import Call
from solegate.enrolment.enroller import Application, Enrolled
from solegate.enrolment.live import Reception, Sitting
from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.packing import unpack
from solegate.protocol import commands, results


def enrol(command: commands.Enrol, call: Call) -> None:
    known_as = call.unit.register.roster.find(command.guest)
    application = Application(command.guest, known_as, command.operator, command.training, command.existing)
    if command.captures is None:
        _take_live(call, application, command.live, command.timeout_s)
    else:
        strides_and_scans = map(unpack, call.transit.unwrap(command, command.captures))
        _examine(call, application, dict(zip(MODALITIES, strides_and_scans, strict=False)))


def cancel(_command: commands.CancelEnrolment, call: Call) -> results.Done:
    reception = _reception(call)
    if not reception.is_busy:
        raise SolegateError("Nobody is being enrolled here.")
    call.unit.store.on_commit(reception.cancel)
    return results.Done()


def _take_live(call: Call, application: Application, modality: Modality, timeout_s: float) -> None:
    reception, unit = _reception(call), call.unit
    if (unit.mat if modality == "mat" else unit.scans) is None:
        raise SolegateError(f"This reception has no {'mat' if modality == 'mat' else 'scanner'}.")
    guest = unit.register.find_or_new(application.guest)
    sitting = Sitting(
        modality=modality,
        names=(guest.key, guest.name),
        enrolled=unit.enroller.earlier_captures(application, guest, modality),
        deadline=time.monotonic() + timeout_s,
        progress=call.progress,
        done=lambda captures: call.complete(partial(_examine, call, application, {modality: captures})),
        failed=call.fail,
    )
    reception.begin(sitting, unit.scans)


def _examine(call: Call, application: Application, captures: Mapping[Modality, list[bytes]]) -> None:
    def examined(store: Callable[[], Enrolled]) -> None:
        call.complete(lambda: _result(store()))

    if not any(captures.values()):
        raise SolegateError("The command holds no strides and no scans.")
    call.unit.enroller.enrol(application, {modality: some for modality, some in captures.items() if some}, examined)


def _result(enrolled: Enrolled) -> results.Enrolled:
    skipped = [results.Skipped(modality=kind, index=index, reason=why) for kind, index, why in enrolled.skipped]
    return results.Enrolled(guest_key=enrolled.key, captures=enrolled.held, skipped=skipped, similar=enrolled.similar)


def _reception(call: Call) -> Reception:
    call.require_running()
    if call.unit.reception is None:
        raise SolegateError("This unit is a door. Enrol live at a reception, or give files.")
    return call.unit.reception
