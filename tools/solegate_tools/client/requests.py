"""Sending a command through the broker, and waiting for its reply for as long as the unit shows life."""

import json
import time
from dataclasses import dataclass
from typing import Any

from solegate.cipher import Cipher
from solegate.errors import SolegateError
from solegate.link.session import MOST_BYTES
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import PROTOCOL, Progress, Reply
from solegate.protocol.transit import check_may_cross_broker
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.errors import Unreachable, unanswered
from solegate_tools.client.liveness import LOOK_S, PROBE_S, Liveness
from solegate_tools.client.local_socket import patience_s, result_of
from solegate_tools.client.old_unit import for_old_unit
from solegate_tools.client.unit import OnProgress

SLOW_BYTES_PER_S = 250_000  # poor Wi-Fi. A probe cannot overtake a large command.


@dataclass
class _Request:
    on_progress: OnProgress
    reply: Reply | None = None
    broker_went_away: bool = False


class Requests:
    def __init__(self, broker: BrokerClient, liveness: Liveness, cipher: Cipher | None) -> None:
        self._broker, self._liveness, self._cipher = broker, liveness, cipher
        self._under_way: dict[tuple[str, str], _Request] = {}  # by unit and id
        broker.listen("reply", self._on_reply)
        broker.listen("progress", self._on_progress)
        broker.went_away.subscribe(self._on_loss)

    def ask(self, unit: str, command: Command[R], on_progress: OnProgress) -> R:
        """Send the command once, to that unit, and return its result."""
        check_may_cross_broker(command, self._cipher)
        self._require_alive(unit)
        if len(payload := json.dumps(self._arguments(unit, command)).encode()) > MOST_BYTES - 1024:
            raise SolegateError(f"The command is over {MOST_BYTES >> 20} MB. Send fewer files at a time.")
        request = self._under_way[unit, command.id] = _Request(on_progress)
        try:
            self._broker.publish_command(
                unit, command.verb, payload, lambda why: setattr(request, "reply", Reply(id=None, error=why))
            )
            return result_of(command, self._await_reply(unit, command, request, len(payload) / SLOW_BYTES_PER_S))
        finally:
            del self._under_way[unit, command.id]

    def _require_alive(self, unit: str) -> None:
        self._broker.require_connection()
        is_in_doubt = not self._liveness.has_been_heard(unit) or unit not in self._broker.online
        if self._liveness.is_dead(unit) or (is_in_doubt and not self._liveness.roll_call([unit])):
            raise Unreachable(f"{unit} is not online. Check its power and network.")

    def _await_reply(self, unit: str, command: Command[Any], request: _Request, sending_s: float) -> Reply:
        sent_at = time.monotonic()
        while True:
            self._broker.wait(lambda: request.reply is not None, LOOK_S)
            waited_s = time.monotonic() - sent_at - sending_s
            if request.reply:
                return request.reply
            if request.broker_went_away:
                raise unanswered(f"The broker went away before {unit} answered", command.reads_only)
            if self._liveness.is_dead(unit):
                raise unanswered(f"{unit} has stopped answering", command.reads_only)
            if waited_s > patience_s(command):
                raise unanswered(f"{unit} has not answered for {waited_s:.0f} s", command.reads_only)
            if waited_s > PROBE_S:
                self._liveness.probe_if_quiet(unit, PROBE_S)

    def _arguments(self, unit: str, command: Command[Any]) -> dict[str, Any]:
        status = self._broker.units.get(unit)
        return for_old_unit(unit, command) if status and status.protocol < PROTOCOL else command.arguments()

    def _on_reply(self, unit: str, message: dict[str, Any]) -> None:
        if request := self._under_way.get((unit, str(message.get("id")))):
            request.reply = Reply.model_validate(message)

    def _on_progress(self, unit: str, message: dict[str, Any]) -> None:
        if request := self._under_way.get((unit, str(message.get("id")))):
            request.on_progress(Progress.model_validate(message))

    def _on_loss(self, _cause: str) -> None:
        for request in self._under_way.values():
            request.broker_went_away = True
