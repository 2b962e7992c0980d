"""What the spa's server hears of its door."""

from typing import Any

from solegate.protocol.commands import ReadJournal, Status
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.unit import UnitClient
from solegate_tools.site.local_site import wait_for

Message = dict[str, Any]


class Server:
    """The demo's central server. It subscribes at the broker if there is one, and else reads the unit's journal."""

    def __init__(self, unit: UnitClient, desk: BrokerClient | None) -> None:
        self._unit, self._desk = unit, desk
        self._heard: list[Message] = []
        self._seen = unit.ask(Status()).last_seq
        if desk:
            for topic in ("verdict", "event"):
                desk.listen(topic, lambda _, message: self._heard.append(message))
            desk.settle()

    def news(self) -> list[Message]:
        """Waits for at least one message, and returns all since the last call."""
        last = wait_for("the door's verdict", lambda: (seq := self._unit.ask(Status()).last_seq) > self._seen and seq)
        first, self._seen = self._seen + 1, last
        if self._desk is None:
            return self._unit.ask(ReadJournal(from_seq=first)).messages
        self._desk.wait(lambda: any(message["seq"] == last for message in self._heard), 10)
        return [message for message in self._heard if first <= message["seq"] <= last]
