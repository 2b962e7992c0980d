"""Which units are alive. A retained `online` outlives a power cut, so a unit proves life by answering `status`."""

import json
import math
import secrets
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from typing import Any

from pydantic import ValidationError

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate_tools.client.broker import BrokerClient

SILENT_S = 5  # as long as units give each other. A healthy one answers in milliseconds.
PROBE_S = 1  # between two probes of one unit
REJOIN_S = 3  # a unit tries the broker every 2 s, so it may come back this much later than we do
BACKLOG_S = 15  # for a unit of release 0.1 that is heard answering others, since it takes commands in turn
LOOK_S = 0.1  # between two looks at the clock

Enough = Callable[[dict[str, Status], float], bool]  # from the answers so far, and the seconds that they took


class Liveness:
    def __init__(self, broker: BrokerClient) -> None:
        self.refusal: str | None = None  # why the broker does not take our probes
        self._broker = broker
        self._prefix, self._numbers = f"probe-{secrets.token_hex(8)}-", count()
        self._heard_at: dict[str, float] = {}
        self._probed_at: dict[str, float] = {}
        self._silent_since: dict[str, float] = {}  # the first probe that nothing has followed
        self._answers: dict[str, Status | None] = {}
        broker.listen("reply", self._on_reply)
        broker.listen("status", self._on_status)
        broker.went_away.subscribe(self._forget)

    def has_been_heard(self, unit: str) -> bool:
        return unit in self._heard_at

    def is_dead(self, unit: str) -> bool:
        """Whether the unit is offline or silent. It stays so, and costs no more time, until it is heard again."""
        now = time.monotonic()
        if unit not in self._broker.online:
            return now - self._broker.returned_at > REJOIN_S
        return now - self._silent_since.get(unit, now) > SILENT_S

    def probe_if_quiet(self, unit: str, quiet_s: float) -> None:
        """Ask for a sign of life, if the unit has been neither heard nor asked for that long."""
        last = max(self._heard_at.get(unit, -math.inf), self._probed_at.get(unit, -math.inf))
        if time.monotonic() - last >= quiet_s:
            self._probe(unit)

    def roll_call(self, units: Collection[str], enough: Enough = lambda *_: False) -> dict[str, Status]:
        """Ask all these units at once, and return the present status of those that answer, in order of name."""
        self._broker.require_connection()
        self._answers, self.refusal, started = {}, None, time.monotonic()
        for unit in units:
            self._probe(unit)
        while True:
            self._broker.require_connection()
            if self.refusal:
                raise SolegateError(self.refusal)
            answers = {unit: status for unit in sorted(units) if (status := self._answers.get(unit))}
            awaited = [unit for unit in units if unit not in self._answers and not self.is_dead(unit)]
            waited_s = time.monotonic() - started
            if not awaited or waited_s > BACKLOG_S or enough(answers, waited_s):
                return answers
            for unit in awaited:  # again, since a probe is lost on a unit that was just connecting
                if time.monotonic() - self._probed_at.get(unit, -math.inf) >= PROBE_S:
                    self._probe(unit)
            self._await_an_answer()

    def _await_an_answer(self) -> None:
        before = len(self._answers)
        self._broker.wait(lambda: len(self._answers) > before, LOOK_S)

    def _probe(self, unit: str) -> None:
        if unit in self._broker.online and self._broker.connected:
            probe = commands.Status(id=f"{self._prefix}{next(self._numbers)}")
            self._probed_at[unit] = time.monotonic()
            self._silent_since.setdefault(unit, self._probed_at[unit])
            self._broker.publish_command(unit, probe.verb, json.dumps(probe.arguments()).encode(), self._on_refusal)

    def _on_reply(self, unit: str, reply: dict[str, Any]) -> None:
        self._hear(unit)
        if str(reply.get("id")).startswith(self._prefix):
            self._answers[unit] = None
            with suppress(ValidationError):
                self._answers[unit] = Status.model_validate(reply.get("result"))

    def _on_status(self, unit: str, _status: dict[str, Any]) -> None:
        if self._broker.connected:  # what comes earlier is from the broker's store
            self._hear(unit)

    def _on_refusal(self, sentence: str) -> None:
        self.refusal = sentence
        self._silent_since.clear()

    def _hear(self, unit: str) -> None:
        self._heard_at[unit] = time.monotonic()
        self._silent_since.pop(unit, None)

    def _forget(self, _cause: str) -> None:
        for times in (self._heard_at, self._probed_at, self._silent_since):
            times.clear()
