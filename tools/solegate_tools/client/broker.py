"""The site as a desk sees it, through the broker."""

import json
import secrets
import time
from collections.abc import Callable, Sized
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Self

from pydantic import ValidationError

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.link.session import MOST_BYTES, MqttMessage, Session
from solegate.link.topics import unit_topic
from solegate.protocol.commands import Command, Enrol, R, SetConsent
from solegate.protocol.messages import Progress, Reply, Status
from solegate.protocol.transit import check_may_cross_broker
from solegate_tools.client.local_socket import patience_s, result_of

CONNECT_S = 15


class BrokerClient:
    """One connection, on the caller's thread: nothing arrives except during `wait`."""

    def __init__(self, config: Config) -> None:
        if config.mqtt is None:
            raise SolegateError("These settings name no broker. Add an [mqtt] section, or use a desk's file.")
        self.units: dict[str, Status | None] = {}  # None where only a last will is left
        self._site, self._retired = config.site, config.retired_units
        self._cipher = config.site_cipher
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._session = Session(config.mqtt, f"solegate-desk-{secrets.token_hex(8)}", None, self._jobs.put)
        self._listeners: dict[str, Callable[[str, dict[str, Any]], object]] = {}
        self._lost: str | None = None

    def __enter__(self) -> Self:
        sessions: list[Session] = []
        self._thread = Thread(target=self._hold, args=(sessions.append,), daemon=True)
        self._thread.start()
        self._await_broker(sessions)
        self._session.subscribe(unit_topic(self._site, "+", "status"), self._on_status, stored=True)
        self.settle()
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()
        self._thread.join(1)

    @property
    def online(self) -> dict[str, Status]:
        return {unit: status for unit, status in sorted(self.units.items()) if status and status.state == "online"}

    def listen(self, level: str, hear: Callable[[str, dict[str, Any]], object]) -> None:
        """Call `hear` with the unit's name and the message, for each one on that topic of any unit."""

        def receive(message: MqttMessage) -> None:
            if (body := _json_object(message.payload)) is not None:
                self._listeners[level](message.topic.split("/")[2], body)

        if level not in self._listeners and level != "status":
            self._session.subscribe(unit_topic(self._site, "+", level), receive)
        self._listeners[level] = hear

    def settle(self) -> None:
        """Wait until the subscriptions so far are in force, and their retained messages are in."""
        answers: list[None] = []
        self._session.after_subscribing(lambda: answers.append(None))
        self._await_broker(answers)

    def ask(self, unit: str, command: Command[R], on_progress: Callable[[Progress], object] = lambda _: None) -> R:
        replies: list[Reply] = []

        def if_ours(hear: Callable[[dict[str, Any]], object]) -> Callable[[str, dict[str, Any]], object]:
            return lambda sender, message: (sender, message.get("id")) == (unit, command.id) and hear(message)

        def note_refusal(reason: str | None) -> None:
            if reason:
                replies.append(Reply(id=None, error=f"The broker refuses our command: {reason}. Use a desk's file."))

        check_may_cross_broker(command, self._cipher)
        if len(payload := json.dumps(self._arguments(unit, command)).encode()) > MOST_BYTES - 1024:
            raise SolegateError(f"The command is over {MOST_BYTES >> 20} MB. Send fewer files at a time.")
        self.listen("reply", if_ours(lambda message: replies.append(Reply.model_validate(message))))
        self.listen("progress", if_ours(lambda message: on_progress(Progress.model_validate(message))))
        self._session.publish(unit_topic(self._site, unit, "command", command.verb), payload, done=note_refusal)
        self.wait(lambda: bool(replies) or unit not in self.online, patience_s(command))
        if not replies:
            raise SolegateError(f"{unit} has not answered. Look whether the command took effect before you repeat it.")
        return result_of(command, replies[0])

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not until():
            if self._lost:
                raise SolegateError(self._lost)
            try:
                self._jobs.get(timeout=max(0, deadline - time.monotonic()))()
            except Empty:
                return False
        return True

    def _arguments(self, unit: str, command: Command[Any]) -> dict[str, Any]:
        """While a site is being updated, a unit of release 0.1 must still take orders. It knows no operator there."""
        arguments, status = command.arguments(), self.units.get(unit)
        if status and status.protocol < 2 and not isinstance(command, Enrol | SetConsent):
            arguments.pop("operator", None)
        return arguments

    def _await_broker(self, answers: Sized) -> None:
        if not self.wait(lambda: len(answers) > 0, CONNECT_S):
            raise SolegateError("The broker does not answer. Check that it runs.")

    def _hold(self, on_connect: Callable[[Session], None]) -> None:
        cause = self._session.run(on_connect)
        self._jobs.put(lambda: setattr(self, "_lost", cause))

    def _on_status(self, message: MqttMessage) -> None:
        unit = message.topic.split("/")[2]
        if unit in self._retired:
            return
        self.units[unit] = None
        with suppress(ValidationError):
            self.units[unit] = Status.model_validate_json(message.payload)
        if (hear := self._listeners.get("status")) and (body := _json_object(message.payload)):
            hear(unit, body)


def _json_object(payload: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(payload), dict):
            return message
    return None
