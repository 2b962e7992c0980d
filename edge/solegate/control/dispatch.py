"""From the bytes of a command to its one handler."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from solegate.control import door, enrolment, guests, records, upkeep
from solegate.control.call import Call, Send, error_reply
from solegate.errors import SolegateError
from solegate.link.session import MqttMessage
from solegate.protocol import commands
from solegate.protocol.commands import COMMANDS, Command, CommandId
from solegate.protocol.messages import Message
from solegate.runtime.unit import Unit
from solegate.schema import explain
from solegate.store.database import StoreFault

HANDLERS: dict[type[Command[Any]], Callable[[Any, Call], Message | None]] = {
    commands.Open: door.open_door,
    commands.Claim: door.claim,
    commands.Scan: door.scan,
    commands.Lockdown: door.lockdown,
    commands.Enrol: enrolment.enrol,
    commands.CancelEnrolment: enrolment.cancel,
    commands.Erase: guests.erase,
    commands.SetPass: guests.set_pass,
    commands.AssignWristband: guests.assign_wristband,
    commands.BlockWristband: guests.block_wristband,
    commands.SetConsent: guests.set_consent,
    commands.Guests: records.list_guests,
    commands.Export: records.export,
    commands.Collect: records.collect,
    commands.Backup: records.backup,
    commands.Restore: records.restore,
    commands.ReadJournal: upkeep.read_journal,
    commands.Resend: upkeep.resend,
    commands.Status: upkeep.report_status,
    commands.Update: upkeep.update,
    commands.ReportUpdate: upkeep.report_update,
}
M = TypeVar("M", bound=BaseModel)
MOST_UNDER_WAY = 16
COMMAND_LAPSES_S = 5  # a command that waited this long behind others would surprise whoever is at the door now


class _Identified(BaseModel):
    id: CommandId


class Dispatcher:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._under_way: dict[str, Call] = {}

    def on_message(self, message: MqttMessage) -> None:
        """A retained command gets no reply either: an empty one only clears its topic."""
        if (uplink := self._unit.uplink) and not message.retained:
            name = message.topic.rpartition("/")[2]
            self.receive(name, message.payload, uplink.publish, local=False, arrived_at=message.arrived_at)

    def receive(self, name: str, payload: bytes, send: Send, local: bool, arrived_at: float) -> None:
        command_id = None
        try:
            command_id = _parse(_Identified, payload).id
            kind = COMMANDS.get(name)
            if kind is None or (kind.local_only and not local):
                raise SolegateError(f"There is no command {name[:40]!a}.")
            self._start(_parse(kind, payload), send, local, time.monotonic() - arrived_at)
        except SolegateError as error:
            if isinstance(error, StoreFault):
                self._unit.faults.note_store_fault(error)
            send("reply", error_reply(command_id, str(error)))

    def _start(self, command: Command[Any], send: Send, local: bool, waited_s: float) -> None:
        store = self._unit.store
        if store.database.unusable and not isinstance(command, commands.Status):
            raise store.database.unusable
        if call := self._under_way.get(command.id):
            call.senders += [send] * (send not in call.senders)
        elif not command.reads_only and (first_reply := store.replies.get(command.id)):
            send("reply", first_reply)
        else:
            busy = len(self._under_way) >= MOST_UNDER_WAY and isinstance(command, commands.Enrol | commands.Update)
            call = Call(self._unit, command, local, [send], partial(self._under_way.pop, command.id))
            self._under_way[command.id] = call
            if busy or (waited_s > COMMAND_LAPSES_S and isinstance(command, commands.Open | commands.Claim)):
                call.fail(SolegateError("The unit is too busy. Send the command again, with a new id."))
            else:
                call.complete(partial(HANDLERS[type(command)], command, call))


def _parse(model: type[M], payload: bytes) -> M:
    try:
        return model.model_validate_json(payload)
    except ValidationError as error:
        raise SolegateError(f"The command is malformed: {explain(error, model, 'an argument')}") from None
