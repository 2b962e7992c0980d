"""One command on its way from a sender to its handler, and the replies on their way back."""

import json
import logging
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol.commands import Command
from solegate.protocol.messages import Message, Progress, Reply
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.store.database import StoreFault
from solegate.store.store import Store

log = logging.getLogger("solegate")

Send = Callable[[Literal["reply", "progress"], bytes], None]


@dataclass(frozen=True)
class Later:
    """What a handler returns if the work takes a while. `start` gets the call, and sees that it is completed."""

    start: Callable[["Call"], object]
    so_far: Message | None = None  # if the effect is already made: the reply that is kept with it, should we crash


Step = Callable[[], Message | Later]


def in_slices(loop: Loop, work: Generator[None, None, Message]) -> Later:
    """Do long work without holding up the door. It yields often, and returns the result.

    What it does in one turn is one transaction. If it raises, the earlier transactions stand.
    """

    def do_slice() -> Message | Later:
        may_go_on = loop.begin_slice()
        try:
            next(work)
            while may_go_on():
                next(work)
        except StopIteration as end:
            result: Message = end.value
            return result
        return go_on

    go_on = Later(lambda call: call.store.on_commit(partial(loop.post_later, partial(call.complete, do_slice))))
    return go_on


@dataclass(frozen=True)
class Call:
    command: Command[Any]
    senders: list[Send]  # the first, and any who repeat the command while it is under way
    store: Store
    faults: Faults
    on_end: Callable[[], object]
    on_unstored: Callable[[], bool]  # says whether the command will be carried out once the store works again

    def progress(self, kept: int, needed: int, note: str, prints: str | None = None) -> None:
        progress = Progress(id=self.command.id, kept=kept, needed=needed, note=note, prints=prints)
        for send in self.senders:
            send("progress", progress.model_dump_json(exclude_none=True).encode())

    def complete(self, step: Step) -> None:
        """Do a step, and reply with what it returns or raises.

        The effect and the reply are stored in one transaction, before anything is sent.
        """
        try:
            if (reply := self._do(step)) is None:
                return
        except StoreFault as fault:
            self.faults.note_store_fault(fault)
            kept = (
                " This unit keeps trying to store the order, and stays shut until then." if self.on_unstored() else ""
            )
            reply = error_reply(self.command.id, StoreFault(f"{fault}{kept}"))
        self._end(reply)

    def answer(self, result: Message) -> None:
        """Reply to a command whose effect has been stored already."""
        reply = self._encoded(result)
        with suppress(StoreFault):
            self._kept(reply)
        self._end(reply)

    def _end(self, reply: bytes) -> None:
        self.on_end()
        for send in self.senders:
            send("reply", reply)

    def fail(self, error: SolegateError) -> None:
        def step() -> Message:
            raise error

        self.complete(step)

    def _do(self, step: Step) -> bytes | None:
        try:
            if self.command.reads_only:
                return self._reply(step())
            with self.store.transaction():
                return self._kept(self._reply(step()))
        except StoreFault:
            raise
        except SolegateError as error:
            return self._kept(error_reply(self.command.id, error))
        except Exception:
            log.exception("The %s command failed", self.command.verb)
            failure = Refused(ErrorCode.INTERNAL, "The unit failed on this command. Its log has the details.")
            return error_reply(self.command.id, failure)

    def _reply(self, result: Message | Later) -> bytes | None:
        if isinstance(result, Later):
            if result.so_far:
                self._kept(self._encoded(result.so_far))
            result.start(self)
            return None
        return self._encoded(result)

    def _encoded(self, result: Message) -> bytes:
        return Reply(id=self.command.id, result=result.model_dump(mode="json")).model_dump_json().encode()

    def _kept(self, reply: bytes | None) -> bytes | None:
        if reply and not self.command.reads_only:
            self.store.replies.put(self.command.id, content_of(self.command), reply)
        return reply


def content_of(command: Command[Any]) -> bytes:
    """Bytes that are equal for a command and its repeat, however their JSON was laid out."""
    return json.dumps([command.verb, command.arguments()], sort_keys=True).encode()


def error_reply(command_id: str | None, error: SolegateError) -> bytes:
    return Reply(id=command_id, error=str(error), code=error.code).model_dump_json().encode()
