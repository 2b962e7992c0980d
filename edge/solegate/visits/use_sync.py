"""What passes have been used, at the broker: one sealed message for each bucket of guests, `uses/BUCKET`.

A unit merges every such message, and publishes the bucket if it holds more. So a unit that replaces the site's only
one gets the cards back with the guests, and a broker that lost its store is filled again.
"""

import hashlib
import zlib
from collections import deque
from contextlib import suppress
from functools import partial

from solegate.cipher import Unreadable
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import roster_topic
from solegate.roster.roster import BUCKETS, bucket_of
from solegate.runtime.loop import Loop
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink
from solegate.store.pass_uses import PassUses
from solegate.visits.uses import Uses, read_rows, write_rows


class UseSync:
    def __init__(
        self, site: str, unit: str, uses: Uses, stored: PassUses, uplink: Uplink, key: SiteKey, loop: Loop
    ) -> None:
        self._site, self._unit, self._uses, self._stored = site, unit, uses, stored
        self._uplink, self._key, self._loop = uplink, key, loop
        self._arrived: deque[tuple[str, bytes]] = deque()
        self._at_broker: dict[str, bytes] = {}  # digests
        self._due: set[str] = set()
        self._has_heard_all = self._has_turn = False
        uplink.session_began.subscribe(self._listen)
        key.changed.subscribe(self._follow_key)
        uses.changed_here.subscribe(self.compare)

    def compare(self, guest: str) -> None:
        """Publish the guest's bucket, if ours is not the broker's."""
        self._due.add(bucket_of(guest))
        self.tick()

    def tick(self) -> None:
        if not self._has_turn and (self._arrived or (self._due and self._may_publish)):
            self._has_turn = True
            self._loop.post_later(self._take_turn)

    @property
    def _may_publish(self) -> bool:
        """Whether it is safe to publish. Too early, we might overwrite unheard uses, or bring back an erased guest."""
        return self._has_heard_all and self._uplink.caught_up

    def _listen(self, session: Session) -> None:
        topic = partial(roster_topic, self._site, str(self._key.fingerprint))
        self._at_broker, self._due, self._has_heard_all = {}, set(BUCKETS), False
        session.subscribe(topic("uses", "+"), self._on_bucket, stored=True)
        session.subscribe_to_self(topic("uses-echo", self._unit), self._on_echo)
        session.publish(topic("uses-echo", self._unit), b"")

    def _follow_key(self) -> None:
        if self._uplink.session:
            self._listen(self._uplink.session)

    def _on_echo(self, _message: MqttMessage) -> None:
        self._has_heard_all = True

    def _on_bucket(self, message: MqttMessage) -> None:
        bucket, cipher = message.topic[-2:], self._key.site_cipher
        if cipher and bucket in BUCKETS and message.topic == self._topic(bucket):
            content = b""
            with suppress(Unreadable):  # it has been deleted or forged
                content = zlib.decompress(cipher.open(message.payload, message.topic))
            self._arrived.append((bucket, content))
            self.tick()

    def _take_turn(self) -> None:
        """One bucket. If the store fails, the next tick tries again."""
        self._has_turn = False
        if self._arrived:
            self._absorb(*self._arrived[0])
            self._arrived.popleft()
        elif self._due and self._may_publish:
            self._publish(self._due.pop())
        self.tick()

    def _absorb(self, bucket: str, content: bytes) -> None:
        theirs = set(read_rows(content))
        self._uses.merge(theirs.difference(self._stored.rows(bucket)))
        self._at_broker[bucket] = _digest(content)
        if not theirs.issuperset(self._stored.rows(bucket)) or any(map(self._uses.is_of_erased_guest, theirs)):
            self._due.add(bucket)

    def _publish(self, bucket: str) -> None:
        content, session, cipher = write_rows(self._stored.rows(bucket)), self._uplink.session, self._key.site_cipher
        if session and cipher and _digest(content) != self._at_broker.get(bucket, b""):
            self._at_broker[bucket], topic = _digest(content), self._topic(bucket)
            session.publish(topic, content and cipher.seal(zlib.compress(content, 1), topic), retain=True)

    def _topic(self, bucket: str) -> str:
        return roster_topic(self._site, str(self._key.fingerprint), "uses", bucket)


def _digest(content: bytes) -> bytes:
    return content and hashlib.blake2b(content, digest_size=16).digest()
