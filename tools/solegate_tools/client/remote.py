"""The site's units through the broker: which there are, and which one to ask."""

import time
from collections.abc import Collection, Iterable
from functools import partial

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.protocol.messages import Status
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.errors import NOBODY, Unreachable
from solegate_tools.client.liveness import Liveness
from solegate_tools.client.requests import Requests
from solegate_tools.client.unit import UnitClient

CATCH_UP_S = 10  # for a unit that has just connected
STRAGGLER_S = 0.5  # for a better unit's answer, when a sound one has answered
ASK_AGAIN_S = 0.1
BUSY = 20  # commands that wait at a unit


class RemoteUnits:
    def __init__(self, config: Config, broker: BrokerClient) -> None:
        self.broker, self.liveness = broker, Liveness(broker)
        self.config = config
        self._key = cipher.fingerprint if (cipher := config.site_cipher) else None
        self._requests = Requests(broker, self.liveness, config.site_cipher)

    def client(self, unit: str) -> UnitClient:
        return UnitClient(self.config, unit, partial(self._requests.ask, unit))

    def names(self, statuses: Iterable[Status] = ()) -> set[str]:
        """List the site's units: those with a retained status, and those that these statuses miss."""
        self.broker.take_arrivals()
        missing = {unit for status in statuses for unit in status.missing}
        return (self.broker.units.keys() | missing) - set(self.config.retired_units)

    def status_of(self, unit: str) -> Status:
        """Have one unit prove that it lives."""
        if status := self.liveness.roll_call([unit]).get(unit):
            return status
        raise Unreachable(f"{unit!a} is not online. {self._who_is_online()}")

    def best(self, but: Collection[str] = ()) -> str | None:
        """Choose the living unit that knows the site best, if there is one."""
        deadline = time.monotonic() + CATCH_UP_S
        while True:
            answers = self.liveness.roll_call(self.names() - set(but), self._has_a_sound_one)
            is_settled = any(s.caught_up or s.faults or not s.site_key for s in answers.values())
            if is_settled or not answers or time.monotonic() > deadline:
                return max(answers, key=lambda unit: self._merit(answers[unit]), default=None)
            self.broker.wait(lambda: False, ASK_AGAIN_S)

    def only(self, role: str | None) -> str:
        """Name the one unit with that role. One that is off counts: it may be meant, and no other door must open."""
        self.broker.require_connection()
        fitting = [unit for unit, status in self.broker.units.items() if not status or role in (None, status.role)]
        if len(fitting) == 1:
            return fitting[0]
        if not self.broker.online:
            raise Unreachable(NOBODY)
        raise SolegateError(f"Say which unit, with --unit. {self._who_is_online()}")

    def _has_a_sound_one(self, answers: dict[str, Status], waited_s: float) -> bool:
        return waited_s > STRAGGLER_S and any(all(self._soundness(status)) for status in answers.values())

    def _soundness(self, status: Status) -> tuple[bool, ...]:
        return self._key in (None, status.site_key), status.working["store"], status.caught_up or not status.site_key

    def _merit(self, status: Status) -> tuple[int, ...]:
        knows_the_site = 0 if status.caught_up else status.guests
        is_able = status.protocol, status.waiting < BUSY, bool(status.model)
        return *self._soundness(status), knows_the_site, *is_able, status.role == "reception"  # which spares the doors

    def _who_is_online(self) -> str:
        living = self.liveness.roll_call(self.names(), lambda answers, s: bool(answers) and s > STRAGGLER_S)
        return f"Online: {', '.join(living)}." if living else NOBODY
