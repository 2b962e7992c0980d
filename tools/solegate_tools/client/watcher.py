"""Following a site for as long as one likes: its verdicts and events, and each change in a unit's health."""

from collections.abc import Callable
from functools import partial
from typing import Any

from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.liveness import Liveness

QUIET_S = 5  # a unit that has sent no reply or status for this long is asked for a sign of life
LOOK_S = 0.25

Show = Callable[[str, str, dict[str, Any]], object]  # the topic, the unit and the message


class Watcher:
    def __init__(self, broker: BrokerClient, show: Show) -> None:
        """A unit that has died with no last will is shown with the status `{"state": "offline", "silent": true}`."""
        self._broker, self._show, self._liveness = broker, show, Liveness(broker)
        self._published = {unit: status.model_dump() for unit, status in broker.units.items() if status}
        self._shown: dict[str, object] = {}
        for topic in ("verdict", "event"):
            broker.listen(topic, partial(show, topic))
        broker.listen("status", self._on_status)

    def follow(self, until: Callable[[], bool] = lambda: False) -> None:
        while not self._broker.wait(until, LOOK_S):
            for unit in sorted(self._broker.units):
                if not self._liveness.refusal:
                    self._liveness.probe_if_quiet(unit, QUIET_S)
                self._show_change(unit)

    def _on_status(self, unit: str, status: dict[str, Any]) -> None:
        self._published[unit] = status
        self._show_change(unit)

    def _show_change(self, unit: str) -> None:
        if self._broker.connected and (status := self._status_of(unit)):
            gist = status.get("state"), status.get("faults")
            if self._shown.get(unit) != gist:
                self._shown[unit] = gist
                self._show("status", unit, status)

    def _status_of(self, unit: str) -> dict[str, Any] | None:
        """Return the unit's status, or None while it is in doubt."""
        published, is_dead = self._published.get(unit, {}), self._liveness.is_dead(unit)
        if unit in self._broker.online:
            if is_dead:
                return {"state": "offline", "silent": True}
            return published if self._liveness.has_been_heard(unit) or self._liveness.refusal else None
        if not is_dead:
            return None
        return published if published.get("state") == "offline" else {"state": "offline"}
