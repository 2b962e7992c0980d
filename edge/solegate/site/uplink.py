"""The unit on the broker: its outbox, its commands, its peers and the site's roster."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from solegate.broadcast import Broadcast
from solegate.config import Config
from solegate.link.connection import Connection
from solegate.link.outbox import Outbox
from solegate.link.session import MqttMessage, Session, Will
from solegate.link.sync import RosterSync
from solegate.link.topics import unit_topic
from solegate.protocol.messages import Presence
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.name_check import NameCheck
from solegate.site.peers import Peers
from solegate.site.site_key import SiteKey
from solegate.site.writer import RosterWriter

UNDISTURBED_S = 10  # on the broker, after which no other unit is taking our place


@dataclass(frozen=True)
class Sharing:
    """What a unit needs to exchange the roster."""

    writer: RosterWriter
    key: SiteKey


class Uplink:
    """Ties the unit's parts to each session with the broker. With no [mqtt] section, the broker is always away."""

    def __init__(
        self, config: Config, sharing: Sharing | None, outbox: Outbox, peers: Peers, faults: Faults, loop: Loop
    ) -> None:
        self.session: Session | None = None
        self.sync: RosterSync | None = None
        self.commanded: Broadcast[[MqttMessage]] = Broadcast()
        self.session_began: Broadcast[[Session]] = Broadcast()  # only where the roster is shared
        self.came_online: Broadcast[[]] = Broadcast()
        self._config, self._sharing, self._outbox = config, sharing, outbox
        self._peers, self._faults, self._loop = peers, faults, loop
        self._topic = partial(unit_topic, config.site, config.name)
        self._name_check = NameCheck(config.site, config.name)
        self._connection: Connection | None = None
        self._connected_at = 0.0
        if sharing:
            sharing.writer.made_here.subscribe(self._spread)
            sharing.key.changed.subscribe(self._start_sync)

    @property
    def connected(self) -> bool:
        return self.session is not None

    @property
    def caught_up(self) -> bool:
        """Whether we know what the site knows. Under a key that no other unit holds, we have only met ourselves."""
        return bool(self.sync and self.sync.caught_up and not self._peers.outvote_our_key)

    @property
    def has_a_twin(self) -> bool:
        return self._name_check.fault is not None

    def is_apart(self) -> bool:
        """Whether we belong to a site, and may not know what it knows."""
        return self._config.shares_roster and not self.caught_up

    def is_in_step(self) -> bool:
        """Whether nothing is on its way between our roster and the broker's."""
        return not self._config.shares_roster or bool(self.caught_up and self.sync and self.sync.settled)

    def start(self) -> None:
        config = self._config
        if config.mqtt:
            will = Will(self._topic("status"), Presence(state="offline").model_dump_json().encode())
            client_id = f"solegate/{config.site}/{config.name}"
            self._connection = Connection(config.mqtt, client_id, will, self._loop.post_later)
            self._connection.start(self._on_connect, self._on_loss)

    def publish(self, level: str, payload: bytes, retain: bool = False) -> None:
        """Send something that is worthless later. With no broker it is dropped."""
        if self.session:
            self.session.publish(self._topic(level), payload, retain)

    def tick(self) -> None:
        self._outbox.send()
        self._faults.note("outbox", self._outbox.refusal)
        if self.session and time.monotonic() - self._connected_at > UNDISTURBED_S:
            self._name_check.note_undisturbed()
        self._faults.note("name", self._name_check.fault)
        if self.sync:
            self.sync.tick()
        if self.sync and (self.sync.fault or self.sync.caught_up):  # a new session has no fault only for want of trying
            self._faults.note("roster", self.sync.fault)
            self._faults.note("site key", self._peers.key_fault)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _on_connect(self, session: Session) -> None:
        self.session, self._connected_at = session, time.monotonic()
        self._faults.note("broker", None)
        self._name_check.on_connect(session)
        session.subscribe(self._topic("command", "+"), self.commanded.send)
        self._outbox.use(session)
        if self._sharing:
            session.subscribe(unit_topic(self._config.site, "+", "status"), self._peers.hear_status, stored=True)
            self.session_began.send(session)
            self._start_sync()
        self.came_online.send()  # last, so that whoever sees us online can command us

    def _on_loss(self, cause: str) -> None:
        self.sync = self.session = None
        self._outbox.use(None)
        self._peers.forget()
        self._faults.note("broker", self._name_check.fault or cause)

    def _start_sync(self) -> None:
        if self.session and (sharing := self._sharing) and (cipher := sharing.key.site_cipher):
            if self.sync:
                self.sync.close()
            self.sync = RosterSync(
                self.session,
                self._config.site,
                self._config.name,
                cipher,
                sharing.writer,
                self._loop.post_later,
                self._peers.old_units,
            )

    def _spread(self, keys: Collection[str]) -> None:
        if self.sync:
            self.sync.changed(keys)
