"""The unit on the broker: its status, its outbox, its commands and the site's roster."""

from collections.abc import Callable
from functools import partial

from solegate.config import Config
from solegate.link.connection import Connection
from solegate.link.session import MqttMessage, Session, Will
from solegate.link.settings import MqttSettings
from solegate.link.sync import RosterSync, clear_retired
from solegate.link.topics import unit_topic
from solegate.protocol.messages import Presence, Status
from solegate.roster.record import Record
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.peers import Peers
from solegate.site.writer import RosterWriter


class Uplink:
    def __init__(
        self,
        config: Config,
        mqtt: MqttSettings,
        writer: RosterWriter,
        event_log: EventLog,
        faults: Faults,
        clock: Clock,
        loop: Loop,
    ) -> None:
        self.sync: RosterSync | None = None
        self.peers = Peers(config.name, config.site_cipher, clock)
        self._config, self._writer, self._outbox = config, writer, event_log.outbox
        self._faults, self._loop, self._cipher = faults, loop, config.site_cipher
        self._topic = partial(unit_topic, config.site, config.name)
        will = Will(self._topic("status"), Presence(state="offline").model_dump_json().encode())
        self._connection = Connection(mqtt, f"solegate/{config.site}/{config.name}", will, loop.post)

    @property
    def connected(self) -> bool:
        return self._connection.session is not None

    @property
    def caught_up(self) -> bool:
        """Whether we know what the site knows. Under a key that no other unit holds, we have only met ourselves."""
        return bool(self.sync and self.sync.caught_up and not self.peers.outvote_our_key)

    def start(
        self, on_command: Callable[[MqttMessage], None], status: Callable[[], Status], shares_roster: bool
    ) -> None:
        self._on_command, self._status, self._shares_roster = on_command, status, shares_roster
        self._writer.spread = self._spread
        self._connection.start(self._on_connect, self._on_loss)

    def publish(self, level: str, payload: bytes, retain: bool = False) -> None:
        """For what is worthless later: with no broker it is dropped."""
        if session := self._connection.session:
            session.publish(self._topic(level), payload, retain)

    def publish_status(self, status: Status) -> None:
        self.publish("status", status.model_dump_json().encode(), retain=True)

    def tick(self) -> None:
        self._outbox.send()
        self._faults.note("outbox", self._outbox.refusal)
        if self.sync:
            self.sync.advance()
            self._faults.note("roster", self.sync.fault)
            self._faults.note("site key", self.peers.key_fault)
        if self.caught_up:
            self._writer.note_caught_up()

    def close(self) -> None:
        if self.connected:
            self.publish_status(self._status().model_copy(update={"state": "offline"}))
        self._connection.close()

    def _on_connect(self, session: Session) -> None:
        site = self._config.site
        self._faults.note("broker", None)
        session.subscribe(self._topic("command", "+"), self._on_command)
        self._outbox.use(session)
        if self._cipher and self._shares_roster:
            self.peers.forget()
            session.subscribe(unit_topic(site, "+", "status"), self.peers.hear, stored=True)
            self.sync = RosterSync(session, site, self._config.name, self._cipher, self._writer, self._loop.post)
            for fingerprint in set(self._config.retired_site_keys) - {self._cipher.fingerprint}:
                clear_retired(session, site, fingerprint)
        self.publish_status(self._status())  # last, so that whoever sees us online can command us

    def _on_loss(self, cause: str) -> None:
        self.sync = None
        self._outbox.use(None)
        self._faults.note("broker", cause)

    def _spread(self, record: Record, digest_before: bytes) -> None:
        if self.sync:
            self.sync.changed(record, digest_before)
