"""Handlers of enrolment, from files and live."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial

from solegate.control import commands, results
from solegate.control.call import Call
from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.packing import unpack
from solegate.unit.enrolment import Application, Enrolled
from solegate.unit.reception import STRIDES, Reception, Sitting


def enrol(command: commands.Enrol, call: Call) -> None:
    application = Application(command.guest, command.operator, command.training, command.existing)
    if command.captures is not None:
        packed = call.transit.unwrap(command.id, command.captures)
        _examine(
            call, application, {modality: unpack(part) for modality, part in zip(MODALITIES, packed, strict=False)}
        )
    elif command.live == "mat":
        _walk(call, application, command.timeout_s)
    else:
        _scan(call, application)


def cancel(_command: commands.CancelEnrolment, call: Call) -> results.Done:
    reception = _reception(call)
    if not reception.is_busy:
        raise SolegateError("Nobody is being enrolled here.")
    call.unit.store.on_commit(reception.cancel)
    return results.Done()


def _walk(call: Call, application: Application, timeout_s: float) -> None:
    reception, unit = _reception(call), call.unit
    if unit.mat is None:
        raise SolegateError("This reception has no mat. Enrol a scan instead.")
    guest = unit.register.find_or_new(application.guest)
    sitting = Sitting(
        names=(guest.key, guest.name),
        enrolled=unit.enroller.earlier_captures(application, guest, "mat"),
        deadline=time.monotonic() + timeout_s,
        progress=lambda kept, note: call.progress(kept, STRIDES, note),
        done=lambda strides: call.complete(partial(_examine, call, application, {"mat": strides})),
        failed=call.fail,
    )
    reception.begin(sitting)


def _scan(call: Call, application: Application) -> None:
    def scanned(capture: Future[bytes]) -> None:
        call.complete(lambda: _examine(call, application, {"sole": [capture.result()]}))

    _reception(call)
    if call.unit.scans is None:
        raise SolegateError("This reception has no scanner.")
    call.unit.scans.for_enrolment(scanned)
    call.progress(0, 1, "Stand still on the glass.")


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
