"""Passing a new site key on to the units that were off, and clearing the broker of what lies under the old ones."""

from contextlib import suppress
from functools import partial

from solegate.cipher import Unreadable
from solegate.errors import Refused
from solegate.link.retired import RetiredRoster
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink


class KeyRelay:
    def __init__(self, site: str, unit: str, key: SiteKey, uplink: Uplink) -> None:
        self._site, self._unit, self._key, self._uplink = site, unit, key, uplink
        self._cleared: set[str] = set()
        self._clearing: set[str] = set()
        uplink.session_began.subscribe(self._listen)
        key.changed.subscribe(self._pass_on)

    def tick(self) -> None:
        """Clear away old rosters, once the broker has the whole of the new one."""
        if (session := self._uplink.session) and self._uplink.caught_up:
            for retired in set(self._key.retired_keys) - self._clearing - {self._key.fingerprint}:
                self._clearing.add(retired)
                RetiredRoster(session, self._site, retired, self._unit, partial(self._cleared.add, retired))

    def _listen(self, session: Session) -> None:
        self._clearing = set(self._cleared)
        session.subscribe(units_topic(self._site, "key", "+"), self._on_notice, stored=True)
        self._pass_on()

    def _pass_on(self) -> None:
        """Publish our notice.

        Each has a topic of its own, so that a unit which was off cannot overwrite a later one.
        """
        if self._key.notice and self._uplink.session:
            topic = units_topic(self._site, "key", str(len(self._key.retired_keys)))
            self._uplink.session.publish(topic, self._key.notice.encode(), retain=True)

    def _on_notice(self, message: MqttMessage) -> None:
        if (text := message.payload.decode(errors="replace")) and text != self._key.notice:
            with suppress(Refused, Unreadable):  # it is forged, or not for us. Our peers' key then shows as a fault.
                self._key.adopt(text)
