"""The unit on the broker: its outbox, its commands, its peers and the site's roster."""

from functools import partial

from solegate.broadcast import Broadcast
from solegate.config import Config
from solegate.link.connection import Connection
from solegate.link.outbox import Outbox
from solegate.link.session import MqttMessage, Session, Will
from solegate.link.sync import RosterSync, clear_retired
from solegate.link.topics import unit_topic
from solegate.protocol.messages import Presence
from solegate.roster.record import Record
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.membership import Membership
from solegate.site.peers import Peers
from solegate.site.writer import RosterWriter


class Uplink:
    """Until it is started, and for ever with no [mqtt] section, it is a unit whose broker is away."""

    def __init__(
        self,
        config: Config,
        writer: RosterWriter | None,
        membership: Membership,
        outbox: Outbox,
        peers: Peers,
        faults: Faults,
        loop: Loop,
    ) -> None:
        """With no `writer`, the roster is not exchanged."""
        self.sync: RosterSync | None = None
        self.commanded: Broadcast[[MqttMessage]] = Broadcast()
        self.came_online: Broadcast[[]] = Broadcast()
        self._config, self._writer, self._membership, self._outbox = config, writer, membership, outbox
        self._peers, self._faults, self._loop = peers, faults, loop
        self._topic = partial(unit_topic, config.site, config.name)
        self._connection: Connection | None = None
        self._session: Session | None = None
        if writer:
            writer.made_here.subscribe(self._spread)

    @property
    def connected(self) -> bool:
        return self._session is not None

    @property
    def caught_up(self) -> bool:
        """Whether we know what the site knows. Under a key that no other unit holds, we have only met ourselves."""
        return bool(self.sync and self.sync.caught_up and not self._peers.outvote_our_key)

    def is_apart(self) -> bool:
        """Whether we belong to a site, and may not know what it knows."""
        return self._config.shares_roster and not self.caught_up

    def start(self) -> None:
        config = self._config
        if config.mqtt:
            will = Will(self._topic("status"), Presence(state="offline").model_dump_json().encode())
            self._connection = Connection(
                config.mqtt, f"solegate/{config.site}/{config.name}", will, self._loop.post_later
            )
            self._connection.start(self._on_connect, self._on_loss)

    def publish(self, level: str, payload: bytes, retain: bool = False) -> None:
        """Send something that is worthless later. With no broker it is dropped."""
        if self._session:
            self._session.publish(self._topic(level), payload, retain)

    def tick(self) -> None:
        self._outbox.send()
        self._faults.note("outbox", self._outbox.refusal)
        if self.sync:
            self.sync.advance()
            self._faults.note("roster", self.sync.fault)
            self._faults.note("site key", self._peers.key_fault)
        if self.caught_up and self._writer:
            self._writer.note_caught_up()
            self._membership.note_caught_up()

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _on_connect(self, session: Session) -> None:
        site, cipher = self._config.site, self._config.site_cipher
        self._session = session
        self._faults.note("broker", None)
        session.subscribe(self._topic("command", "+"), self.commanded.send)
        self._outbox.use(session)
        if cipher and self._writer:
            self._peers.forget()
            session.subscribe(unit_topic(site, "+", "status"), self._peers.hear, stored=True)
            self.sync = RosterSync(session, site, self._config.name, cipher, self._writer, self._loop.post_later)
            for fingerprint in set(self._config.retired_site_keys) - {cipher.fingerprint}:
                clear_retired(session, site, fingerprint)
        self.came_online.send()  # last, so that whoever sees us online can command us

    def _on_loss(self, cause: str) -> None:
        self.sync = self._session = None
        self._outbox.use(None)
        self._faults.note("broker", cause)

    def _spread(self, bucket: str, records: list[Record], digest_before: bytes) -> None:
        if self.sync:
            self.sync.changed(bucket, records, digest_before)
