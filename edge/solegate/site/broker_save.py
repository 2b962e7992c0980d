"""Having the broker save its store soon after an order, so that a power cut does not take its roster back before it.

Mosquitto rewrites its whole file on each save, so it cannot be left to save every few seconds. The site's settings have
it save after so many changes instead (`autosave_on_changes`), and it counts an empty retained message as one.
"""

import time
from functools import partial

from solegate.link.session import SAVE_AFTER_CHANGES, Session
from solegate.link.topics import units_topic
from solegate.runtime.loop import Every, Loop
from solegate.site.uplink import Uplink

AT_MOST_EVERY_S = 30
PATIENCE_S = 10  # for the order to reach the broker, and an erased guest to leave its archive
TURN = 50


class BrokerSave:
    def __init__(self, site: str, uplink: Uplink, loop: Loop) -> None:
        self._topic, self._uplink, self._loop = units_topic(site, "save"), uplink, loop
        self._owed_since: float | None = None
        self._period, self._was_caught_up = Every(AT_MOST_EVERY_S), False

    def request(self) -> None:
        self._owed_since = self._owed_since or time.monotonic()

    def tick(self) -> None:
        uplink = self._uplink
        if uplink.caught_up and not self._was_caught_up and uplink.sync and uplink.sync.has_mended:
            self.request()  # what the broker lacked may have been an order
        self._was_caught_up = uplink.caught_up
        if self._owed_since and uplink.session and uplink.caught_up:
            is_ready = uplink.is_in_step() or time.monotonic() - self._owed_since > PATIENCE_S
            if is_ready and self._period.is_due():
                self._owed_since = None
                self._send(uplink.session, SAVE_AFTER_CHANGES)

    def _send(self, session: Session, changes: int) -> None:
        for _ in range(TURN):
            session.publish_lossy(self._topic, b"", retain=True)
        if changes > TURN:
            self._loop.post_later(partial(self._send, session, changes - TURN))
