"""One command on its way from a sender to its handler, and the replies on their way back."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from solegate.errors import SolegateError
from solegate.protocol.commands import Command
from solegate.protocol.messages import Message, Progress, Reply
from solegate.protocol.transit import Transit
from solegate.runtime.unit import Unit
from solegate.store.database import StoreFault

log = logging.getLogger("solegate")

Send = Callable[[Literal["reply", "progress"], bytes], None]


@dataclass
class Call:
    unit: Unit
    command: Command[Any]
    local: bool
    senders: list[Send]  # the first, and any who repeat the command while it is under way
    on_end: Callable[[], object]

    @property
    def transit(self) -> Transit:
        return Transit(self.unit.config.site_cipher, self.unit.config.name, self.local)

    def require_running(self) -> None:
        if not self.unit.running:
            raise SolegateError("The unit is not running. Start it first.")

    def progress(self, kept: int, needed: int, note: str) -> None:
        for send in self.senders:
            send(
                "progress", Progress(id=self.command.id, kept=kept, needed=needed, note=note).model_dump_json().encode()
            )

    def complete(self, step: Callable[[], Message | None]) -> None:
        """Do a step, and reply with what it returns or raises. A step that returns None has arranged for another.

        The effect and the reply are stored in one transaction, before anything is sent.
        """
        try:
            if (reply := self._do(step)) is None:
                return
        except StoreFault as fault:
            self.unit.faults.note_store_fault(fault)
            reply = error_reply(self.command.id, str(fault))
        self.on_end()
        for send in self.senders:
            send("reply", reply)

    def fail(self, error: SolegateError) -> None:
        def step() -> None:
            raise error

        self.complete(step)

    def _do(self, step: Callable[[], Message | None]) -> bytes | None:
        try:
            if self.command.reads_only:
                return self._reply(step())
            with self.unit.store.transaction():
                return self._kept(self._reply(step()))
        except StoreFault:
            raise
        except SolegateError as error:
            return self._kept(error_reply(self.command.id, str(error)))
        except Exception:
            log.exception("The %s command failed", self.command.name)
            return error_reply(self.command.id, "The unit failed on this command. Its log has the details.")

    def _reply(self, result: Message | None) -> bytes | None:
        if result is None:
            return None
        return Reply(id=self.command.id, result=result.model_dump(mode="json")).model_dump_json().encode()

    def _kept(self, reply: bytes | None) -> bytes | None:
        if reply and not self.command.reads_only:
            self.unit.store.replies.put(self.command.id, reply)
        return reply


def error_reply(command_id: str | None, error: str) -> bytes:
    return Reply(id=command_id, error=error).model_dump_json().encode()
