"""Noticing another unit under our name. The broker lets only one of us stay, and does not say why it drops the other.

On connecting, a unit reads whose run last connected under its name, and leaves its own in that place.
"""

import secrets

from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic

IN_A_ROW = 2  # once may be a broker that went back to an old copy of its store


class NameCheck:
    def __init__(self, site: str, unit: str) -> None:
        self._unit, self._topic, self._run = unit, units_topic(site, "run", unit), secrets.token_hex(8).encode()
        self._times_displaced = -1  # the first that we read is of our own earlier run

    @property
    def fault(self) -> str | None:
        if self._times_displaced < IN_A_ROW:
            return None
        return (
            f"Another unit is also called {self._unit}, and we throw each other off the broker. "
            "Give one of them a file of its own, from `solegate site add-unit`."
        )

    def on_connect(self, session: Session) -> None:
        session.receive(self._topic, self._on_last_run)
        session.fetch(self._topic)
        session.publish(self._topic, self._run, retain=True)

    def note_undisturbed(self) -> None:
        self._times_displaced = min(self._times_displaced, 0)

    def _on_last_run(self, message: MqttMessage) -> None:
        self._times_displaced = 0 if message.payload == self._run else self._times_displaced + 1
