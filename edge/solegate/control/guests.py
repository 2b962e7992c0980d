"""Handlers of the commands that change a guest."""

from typing import Any

from solegate.control.call import Call
from solegate.enrolment.enroller import consent
from solegate.errors import SolegateError
from solegate.evidence import MODALITIES
from solegate.protocol import commands
from solegate.protocol.results import Assigned, Changed, Erased
from solegate.roster.dossier import Dossier
from solegate.roster.record import PURPOSES, Pass, Record


def erase(command: commands.Erase, call: Call) -> Erased:
    writer = call.unit.writer
    if (record := writer.roster.record(command.guest)) and record.erased:
        return Erased(guest_key=record.key, models=[])
    guest = writer.roster.require(command.guest)
    writer.put(Dossier(Record(guest.key, {})))
    return Erased(guest_key=guest.key, models=writer.models_trained_on(guest))


def set_pass(command: commands.SetPass, call: Call) -> Changed:
    from_s, until_s = (time.timestamp() if time else None for time in (command.valid_from, command.valid_until))
    allowed = Pass(from_s, until_s, command.doors, command.companions, command.longer)
    return _set(call, call.unit.writer.roster.require(command.guest), {"pass": allowed._asdict()})


def assign_wristband(command: commands.AssignWristband, call: Call) -> Assigned:
    writer = call.unit.writer
    guest = writer.find_or_new(command.guest)
    others = [wearer for wearer in writer.roster.wearers(command.wristband) if wearer.key != guest.key]
    for other in others:
        writer.set(other, {"wristband": None})
    writer.set(guest, {"wristband": {"id": command.wristband, "blocked": False}})
    return Assigned(guest_key=guest.key, taken_from=[other.key for other in others])


def block_wristband(command: commands.BlockWristband, call: Call) -> Changed:
    guest = call.unit.writer.roster.require(command.guest)
    if guest.wristband is None:
        raise SolegateError("That guest has no wristband.")
    return _set(call, guest, {"wristband": {"id": guest.wristband, "blocked": True}})


def set_consent(command: commands.SetConsent, call: Call) -> Changed:
    guest = call.unit.writer.roster.require(command.guest)
    answers = {purpose: given for purpose in PURPOSES if (given := getattr(command, purpose)) is not None}
    if not answers:
        raise SolegateError("Say what the guest gave or withdrew consent to: recognition, training or both.")
    facts: dict[str, Any] = {
        purpose: consent(given, command.operator, call.unit.clock) for purpose, given in answers.items()
    }
    if command.recognition is False:
        facts |= dict.fromkeys(MODALITIES)
    return _set(call, guest, facts)


def _set(call: Call, guest: Record, facts: dict[str, Any]) -> Changed:
    call.unit.writer.set(guest, facts)
    return Changed(guest_key=guest.key)
