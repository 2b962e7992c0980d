"""From the bytes of a command to its one handler."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from solegate.cipher import Cipher
from solegate.control.call import Call, Later, Send, content_of, error_reply
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.link.session import MqttMessage
from solegate.protocol import commands
from solegate.protocol.commands import COMMANDS, Command, CommandId
from solegate.protocol.messages import Message
from solegate.protocol.transit import check_may_cross_broker
from solegate.runtime.faults import Faults
from solegate.schema import explain
from solegate.store.database import StoreFault
from solegate.store.store import Store

Handler = Callable[[Any], Message | Later]
Handlers = Mapping[type[Command[Any]], Handler]
M = TypeVar("M", bound=BaseModel)
MOST_UNDER_WAY = 16
COMMAND_LAPSES_S = 5  # a command that waited this long behind others would surprise whoever is at the door now


class _Identified(BaseModel):
    id: CommandId


class Dispatcher:
    def __init__(self, handlers: Handlers, store: Store, faults: Faults, site_cipher: Cipher | None) -> None:
        assert handlers.keys() == set(COMMANDS.values())
        self._handlers, self._store, self._faults, self._cipher = handlers, store, faults, site_cipher
        self._under_way: dict[str, Call] = {}

    def on_message(self, send: Send, message: MqttMessage) -> None:
        """Take a command from the broker. A retained one gets no reply either: an empty one only clears its topic."""
        if not message.retained:
            verb = message.topic.rpartition("/")[2]
            self.receive(verb, message.payload, send, local=False, arrived_at=message.arrived_at)

    def receive(self, verb: str, payload: bytes, send: Send, local: bool, arrived_at: float) -> None:
        command_id = None
        try:
            command_id = _parse(_Identified, payload).id
            kind = COMMANDS.get(verb)
            if kind is None or (kind.local_only and not local):
                raise Refused(ErrorCode.UNKNOWN_COMMAND, f"There is no command {verb[:40]!a}.")
            command = _parse(kind, payload)
            if not local:
                check_may_cross_broker(command, self._cipher)
            if self._store.database.unusable and not isinstance(command, commands.Status):
                raise self._store.database.unusable
            if not self._answer_repeat(command, send):
                self._start(command, send, time.monotonic() - arrived_at)
        except SolegateError as error:
            if isinstance(error, StoreFault):
                self._faults.note_store_fault(error)
            send("reply", error_reply(command_id, error))

    def _answer_repeat(self, command: Command[Any], send: Send) -> bool:
        """Whether the command was had before. Raises if its id was, with another command."""
        if call := self._under_way.get(command.id):
            _check_same(content_of(call.command) == content_of(command))
            if send not in call.senders:
                call.senders.append(send)
            return True
        if not command.reads_only and (first := self._store.replies.get(command.id, content_of(command))):
            _check_same(first.is_of_same_command)
            send("reply", first.reply)
            return True
        return False

    def _start(self, command: Command[Any], send: Send, waited_s: float) -> None:
        busy = len(self._under_way) >= MOST_UNDER_WAY and isinstance(command, commands.Enrol | commands.Update)
        call = Call(command, [send], self._store, self._faults, partial(self._under_way.pop, command.id))
        self._under_way[command.id] = call
        if busy or (waited_s > COMMAND_LAPSES_S and isinstance(command, commands.Open | commands.Claim)):
            call.fail(Refused(ErrorCode.BUSY, "The unit is too busy. Send the command again, with a new id."))
        else:
            call.complete(partial(self._handlers[type(command)], command))


def refusing(code: ErrorCode, sentence: str) -> Handler:
    """The handler of a command that this unit has no part for."""

    def refuse(_command: object) -> Message:
        raise Refused(code, sentence)

    return refuse


def _check_same(is_same: bool) -> None:
    if not is_same:
        raise Refused(
            ErrorCode.ID_USED, "Another command has used that id, so this one was not done. Send it with a new id."
        )


def _parse(model: type[M], payload: bytes) -> M:
    try:
        return model.model_validate_json(payload)
    except ValidationError as error:
        raise SolegateError(f"The command is malformed: {explain(error, model, 'an argument')}") from None
