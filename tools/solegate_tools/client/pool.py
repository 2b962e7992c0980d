"""Reaching a site from many threads: each borrows a client for as long as it needs one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from solegate.config import Config
from solegate_tools.client.remote import RemoteUnits
from solegate_tools.client.site import SiteClient, Wanted
from solegate_tools.client.unit import UnitClient

CHOICE_HOLDS_S = 3
MOST_IDLE = 3  # each hears every reply of the site


class PooledClient(SiteClient):
    """A client that reuses the unit it chose a moment ago. Choosing asks every door: too much for each key press."""

    def __init__(self, config: Config) -> None:
        self._stack = ExitStack()
        super().__init__(config, None, self._stack)
        assert isinstance(self._way, RemoteUnits)
        self._units = self._way
        self._chosen: UnitClient | None = None
        self._chosen_at = 0.0

    def unit(self, wanted: Wanted = "any") -> UnitClient:
        if wanted != "any":
            return super().unit(wanted)
        self.take_arrivals()
        is_stale = time.monotonic() - self._chosen_at > CHOICE_HOLDS_S
        if self._chosen is None or is_stale or self._units.liveness.is_dead(self._chosen.unit):
            self._chosen, self._chosen_at = super().unit(), time.monotonic()
        return self._chosen

    def named(self, unit: str) -> UnitClient:
        """One unit. Asking it raises if it is not online."""
        return self._units.client(unit)

    def act_as(self, operator: str | None) -> None:
        if operator != self.config.operator:
            self.config = self._units.config = self.config.model_copy(update={"operator": operator})
            self._chosen = None

    def take_arrivals(self) -> None:
        self._units.broker.take_arrivals()

    @property
    def is_connected(self) -> bool:
        self.take_arrivals()
        return self._units.broker.connected

    def close(self) -> None:
        self._stack.close()


class ClientPool:
    def __init__(self, config: Config) -> None:
        self._config, self._lock = config, Lock()
        self._idle: list[PooledClient] = []
        self._most_idle = MOST_IDLE

    @contextmanager
    def borrow(self, operator: str | None = None) -> Iterator[PooledClient]:
        """A client whose commands are in the name of that operator. Raises if the broker is away."""
        self.tidy()
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        client = idle or PooledClient(self._config)
        client.act_as(operator or self._config.operator)
        try:
            yield client
        finally:
            with self._lock:
                self._idle.append(client)
            self.tidy()

    def close(self) -> None:
        """Close the idle clients now, and the others as they come back."""
        self._most_idle = 0
        self.tidy()

    def tidy(self) -> None:
        """Close clients that are cut off or surplus. Call it often: an idle client piles up replies that hold names."""
        with self._lock:
            kept = [client for client in reversed(self._idle) if client.is_connected][: self._most_idle]
            spare, self._idle = [client for client in self._idle if client not in kept], kept[::-1]
        for client in spare:
            client.close()
