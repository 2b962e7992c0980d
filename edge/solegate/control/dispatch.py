"""From the bytes of a command to its one handler."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from solegate.control.backlog import Incoming
from solegate.control.call import Call, Later, Send, Step, content_of, error_reply
from solegate.control.screening import check_size, id_in
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol import commands
from solegate.protocol.commands import COMMANDS, Command, CommandId
from solegate.protocol.messages import Message
from solegate.protocol.transit import check_may_cross_broker
from solegate.runtime.faults import Faults
from solegate.schema import explain
from solegate.site.late_orders import LateOrders
from solegate.site.site_key import SiteKey
from solegate.site.unstored import Unstored
from solegate.store.database import StoreFault
from solegate.store.store import Store

Handler = Callable[[Any], Message | Later]
Handlers = Mapping[type[Command[Any]], Handler]
M = TypeVar("M", bound=BaseModel)
MOST_UNDER_WAY = 16  # of those that are slow
_SLOW = (commands.Enrol, commands.Update, commands.ImportGuests, commands.Restore)
_NEED_NO_STORE = (commands.Status, commands.Examine, commands.ReadLogs)
COMMAND_LAPSES_S = 5  # a command that waited this long behind others would surprise whoever is at the door now


class _Identified(BaseModel):
    id: CommandId


class Dispatcher:
    def __init__(
        self,
        remote: Handlers,
        local: Handlers,
        store: Store,
        faults: Faults,
        key: SiteKey,
        unstored: Unstored,
        late_orders: LateOrders,
    ) -> None:
        """Take two sets of handlers.

        They differ in their site key: a command line on the unit knows only its settings'.
        """
        assert remote.keys() == local.keys() == set(COMMANDS.values())
        self._remote, self._local, self._store, self._faults = remote, local, store, faults
        self._key, self._unstored, self._late_orders = key, unstored, late_orders
        self._under_way: dict[str, Call] = {}

    def receive(self, incoming: Incoming) -> None:
        command_id = None
        try:
            check_size(incoming.payload)
            command_id = _parse(_Identified, incoming.payload).id
            kind = COMMANDS.get(incoming.verb)
            if kind is None or (kind.local_only and not incoming.local):
                raise Refused(ErrorCode.UNKNOWN_COMMAND, f"There is no command {incoming.verb[:40]!a}.")
            command = _parse(kind, incoming.payload)
            if not incoming.local:
                check_may_cross_broker(command, self._key.site_cipher)
            if self._store.database.unusable and not isinstance(command, _NEED_NO_STORE):
                raise self._store.database.unusable
            if not self._answer_repeat(command, incoming.send):
                self._start(command, incoming)
        except SolegateError as error:
            if isinstance(error, StoreFault):
                self._faults.note_store_fault(error)
            incoming.send("reply", error_reply(command_id or id_in(incoming.payload), error))

    def _answer_repeat(self, command: Command[Any], send: Send) -> bool:
        """Answer a command that has come before, and return whether it had. Raises if another command used its id."""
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

    def _start(self, command: Command[Any], incoming: Incoming) -> None:
        slow = (call for call in self._under_way.values() if isinstance(call.command, _SLOW))
        busy = isinstance(command, _SLOW) and len(list(slow)) >= MOST_UNDER_WAY
        has_lapsed = time.monotonic() - incoming.arrived_at > COMMAND_LAPSES_S
        step = partial((self._local if incoming.local else self._remote)[type(command)], command)
        end, keep = partial(self._under_way.pop, command.id), partial(self._keep_order, command, step)
        call = self._under_way[command.id] = Call(command, [incoming.send], self._store, self._faults, end, keep)
        if busy or (has_lapsed and isinstance(command, commands.Open | commands.Claim)):
            call.fail(Refused(ErrorCode.BUSY, "The unit is too busy. Send the command again, with a new id."))
            return
        with suppress(StoreFault):
            self._unstored.retry()  # they came first
        with self._late_orders.while_doing(incoming.arrived_at):
            call.complete(step)

    def _keep_order(self, command: Command[Any], step: Step) -> bool:
        """Keep an order that could not be stored, if it only forbids. One that allows could undo a later order."""
        if forbids := _only_forbids(command):
            self._unstored.keep(step)
        return forbids


def _only_forbids(command: Command[Any]) -> bool:
    if isinstance(command, commands.SetConsent):
        return not (command.recognition or command.learning or command.training)
    if isinstance(command, commands.Lockdown | commands.Suspend):
        return command.on
    return isinstance(command, commands.BlockWristband | commands.Erase)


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
