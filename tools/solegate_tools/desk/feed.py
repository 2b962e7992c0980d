"""Following the site, on a thread of its own: which units answer, and what the doors decide."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Any

from pydantic import ValidationError

from solegate.broadcast import Broadcast
from solegate.config import Config
from solegate.errors import SolegateError
from solegate.protocol import commands, messages
from solegate.protocol.messages import Status
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.history import latest
from solegate_tools.client.pool import ClientPool
from solegate_tools.client.time_zone import use_time_zone
from solegate_tools.client.watcher import Watcher
from solegate_tools.desk.changes import Changes
from solegate_tools.desk.recent import ALARMS, MOST, RecentVerdicts

RETRY_S = 1


class SiteFeed:
    """The site's live state. Other threads read its attributes, so each is replaced and never changed in place."""

    def __init__(self, config: Config, pool: ClientPool, changes: Changes) -> None:
        self.broker_fault: str | None = "The desk is starting."
        self.statuses: dict[str, Status] = {}  # the last that each unit published, even if it has since gone
        self.is_online: dict[str, bool] = {}
        self.decided = Counter[tuple[str, str, str]]()  # by unit, decision and reason, since the desk started
        self.recent = RecentVerdicts()
        self.erased: Broadcast[[str]] = Broadcast()
        self._config, self._pool, self._changes = config, pool, changes
        self._worker = ThreadPoolExecutor(1, "catch-up")

    def units(self, role: str) -> list[str]:
        return [unit for unit, status in sorted(self.statuses.items()) if status.role == role]

    @property
    def is_locked_down(self) -> bool:
        return any(status.lockdown for unit, status in self.statuses.items() if self.is_online.get(unit))

    def run(self, stop: Event) -> None:
        with self._worker:
            while not stop.is_set():
                try:
                    with BrokerClient(self._config) as broker:
                        self._follow(broker, stop)
                except SolegateError as error:
                    self._on_loss(str(error))
                    stop.wait(RETRY_S)

    def forget(self, key: str) -> None:
        self.recent.erase(key)
        self.erased.send(key)
        self._changes.send("verdicts")
        self._changes.send("erased")

    def _follow(self, broker: BrokerClient, stop: Event) -> None:
        def note_statuses(*_: object) -> None:
            known = {unit: status or self.statuses.get(unit) for unit, status in broker.units.items()}
            self.statuses = {unit: status for unit, status in known.items() if status}
            self.is_online = {unit: is_online for unit, is_online in self.is_online.items() if unit in known}
            self._changes.send("status")

        broker.listen("status", note_statuses)
        broker.went_away.subscribe(self._on_loss)
        broker.came_back.subscribe(self._on_return)
        watcher = Watcher(broker, self._hear)
        broker.settle()
        note_statuses()
        self._on_return()
        watcher.follow(stop.is_set)

    def _on_loss(self, cause: str) -> None:
        if cause != self.broker_fault:
            self.broker_fault = cause
            self._changes.send("status")

    def _on_return(self) -> None:
        self.broker_fault = None
        self.recent.clear()  # a guest in them may have been erased meanwhile
        self._changes.send("status")
        self._worker.submit(self._catch_up)

    def _hear(self, topic: str, unit: str, message: dict[str, Any]) -> None:
        with suppress(ValidationError, KeyError):
            if topic == "status":
                self._on_state(unit, message["state"] == "online")
            elif topic == "verdict":
                self._on_verdict(unit, messages.Verdict.model_validate(message))
            else:
                self._on_event(unit, messages.Event.model_validate(message))

    def _on_state(self, unit: str, is_online: bool) -> None:
        if is_online and self.is_online.get(unit) is False:
            self._worker.submit(self._catch_up)
        self.is_online = self.is_online | {unit: is_online}
        self._changes.send("status")

    def _on_verdict(self, unit: str, verdict: messages.Verdict) -> None:
        self.decided = self.decided + Counter([(unit, verdict.decision, verdict.reason)])
        self._show(unit, verdict)
        self._changes.send("guest", verdict.guest_key or "-")

    def _on_event(self, unit: str, event: messages.Event) -> None:
        if event.type in ALARMS:
            self._show(unit, event)
        elif event.type == "erased":
            self.forget(event.detail["key"])
        elif event.type == "rules_changed":
            self._worker.submit(self._catch_up)
        elif event.guest_key and "guest" in event.detail.get("changed", ()) and not event.detail["created"]:
            self.recent.rename(event.guest_key, event.guest)
            self._changes.send("verdicts")
        self._changes.send(event.type)
        self._changes.send("guest", event.guest_key or "-")

    def _show(self, unit: str, message: messages.Journalled) -> None:
        self.recent.add([message.model_dump() | {"unit": unit}])
        self._changes.send("verdicts")

    def _catch_up(self) -> None:
        """Read what was missed, and search once so that the unit has indexed its guests before anyone waits."""
        with suppress(SolegateError), self._pool.borrow() as site:
            use_time_zone(site.unit().site_time())
            self.recent.add(latest(site.survey(), MOST, topic="verdicts").messages)
            site.unit().ask(commands.Search(in_conflict=True))
        self._changes.send("verdicts")
        self._changes.send("returned")
