"""A desk's connection to the broker, which comes back by itself."""

import json
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self

from pydantic import ValidationError

from solegate.broadcast import Broadcast
from solegate.config import Config
from solegate.errors import SolegateError
from solegate.link.connection import Connection
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import unit_topic
from solegate.protocol.messages import Status
from solegate_tools.client.errors import Unreachable

CONNECT_S = 15
RETURN_S = 5  # how long a command waits for a broker that has just gone, as it does in a restart
_NO_ANSWER = "The broker does not answer. Check that it runs."

Listener = Callable[[str, dict[str, Any]], object]


class BrokerClient:
    """A connection to the broker. Messages queue up until `wait` is called, so an idle owner should stay in `wait`."""

    def __init__(self, config: Config) -> None:
        if config.mqtt is None:
            raise SolegateError("These settings name no broker. Add an [mqtt] section, or use a desk's file.")
        self.units: dict[str, Status | None] = {}  # None where no whole status is left, as after a last will
        self.connected = False  # and subscribed, with the retained statuses in
        self.returned_at = -math.inf  # when the connection last came back, on time.monotonic()
        self.went_away: Broadcast[[str]] = Broadcast()  # with the cause
        self.came_back: Broadcast[[]] = Broadcast()
        self._site, self._retired = config.site, config.retired_units
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._connection = Connection(config.mqtt, f"solegate-desk-{secrets.token_hex(8)}", None, self._jobs.put)
        self._session: Session | None = None
        self._listeners: dict[str, list[Listener]] = defaultdict(list, status=[])
        self._lost: str | None = None
        self._lost_at = -math.inf

    def __enter__(self) -> Self:
        self._connection.start(self._on_connect, self._on_loss)
        self.wait(lambda: self.connected or self._lost is not None, CONNECT_S)
        if not self.connected:
            self._connection.close()
            raise Unreachable(self._lost or _NO_ANSWER)
        return self

    def __exit__(self, *_: object) -> None:
        for listeners in self._listeners.values():
            listeners.clear()
        self.take_arrivals()  # a session that began while we were idle must be closed too
        self._connection.close()

    @property
    def online(self) -> dict[str, Status]:
        """The units whose last status says online. It is a hint: a dead unit's status can outlive a power cut."""
        return {unit: status for unit, status in sorted(self.units.items()) if status and status.state == "online"}

    def listen(self, level: str, hear: Listener) -> None:
        """Call `hear` with the unit's name and the message, for each one on that topic of any unit."""
        if self._session and level not in self._listeners:
            self._subscribe(self._session, level)
        self._listeners[level].append(hear)

    def settle(self) -> None:
        """Wait until the subscriptions so far are in force, and their retained messages are in."""
        answers: list[None] = []
        self._connected_session().after_subscribing(lambda: answers.append(None))
        if not self.wait(lambda: bool(answers) or not self.connected, CONNECT_S):
            raise Unreachable(_NO_ANSWER)
        self.require_connection()

    def publish_command(self, unit: str, verb: str, payload: bytes, on_refusal: Callable[[str], object]) -> None:
        """Send a command. `on_refusal` gets a sentence if the broker does not take it."""

        def done(reason: str | None) -> None:
            if reason:
                on_refusal(f"The broker refuses our command: {reason}. Use a desk's file.")

        self._connected_session().publish(unit_topic(self._site, unit, "command", verb), payload, done=done)

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        """Hand messages to their listeners until the condition holds. False if the time ran out first."""
        deadline = time.monotonic() + seconds
        while not until():
            try:
                job = self._jobs.get(timeout=max(0, deadline - time.monotonic()))
            except Empty:
                return False
            job()
        return True

    def take_arrivals(self) -> None:
        """Hand over the messages that have arrived, without waiting for more."""
        self.wait(self._jobs.empty, 0)

    def require_connection(self) -> None:
        """Take what has arrived, and raise if the broker is away and does not return soon."""
        self.take_arrivals()
        self._connected_session()

    def _connected_session(self) -> Session:
        self.wait(lambda: self.connected, self._lost_at + RETURN_S - time.monotonic())
        if not (self.connected and self._session):
            raise Unreachable(self._lost or _NO_ANSWER)
        return self._session

    def _on_connect(self, session: Session) -> None:
        self._session, self._lost_at = session, time.monotonic()
        for level in self._listeners:
            self._subscribe(session, level)
        session.after_subscribing(self._on_subscribed)

    def _on_subscribed(self) -> None:
        self.connected = True
        if self._lost:
            self._lost, self.returned_at = None, time.monotonic()
            self.came_back.send()

    def _on_loss(self, cause: str) -> None:
        was_connected = self.connected
        self.connected, self._session, self._lost = False, None, cause
        self.units = dict.fromkeys(self.units)  # they are still of the site, even if the broker loses its store
        if was_connected:
            self._lost_at = time.monotonic()
            self.went_away.send(cause)

    def _subscribe(self, session: Session, level: str) -> None:
        session.subscribe(unit_topic(self._site, "+", level), partial(self._receive, level), stored=level == "status")

    def _receive(self, level: str, message: MqttMessage) -> None:
        unit = message.topic.split("/")[2]
        if level == "status":
            if unit in self._retired:
                return
            self._note_status(unit, message.payload)
        if self._listeners[level] and (body := _json_object(message.payload)) is not None:
            for hear in self._listeners[level]:
                hear(unit, body)

    def _note_status(self, unit: str, payload: bytes) -> None:
        self.units[unit] = None
        with suppress(ValidationError):
            self.units[unit] = Status.model_validate_json(payload)
        if not payload:  # its retained status was cleared
            del self.units[unit]


def _json_object(payload: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(payload), dict):
            return message
    return None
