"""One roster for the site. The broker retains a sealed copy, and each unit keeps that copy and its own the same.

    record/BUCKET/KEY   a dossier
    digest/BUCKET       the digest of that bucket, as the last unit to write to it saw it
    echo/UNIT           a unit's note to itself, which comes back behind everything that it asked for earlier

A unit whose digest differs from the broker's fetches that bucket, merges it, and publishes whatever the broker
lacked. That one rule brings a new or absent unit up to date, refills a broker that lost its store, and undoes a
forged or replayed message.
"""

import secrets
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from solegate.cipher import Cipher, Unreadable
from solegate.errors import SolegateError
from solegate.link.session import MqttMessage, Post, Session
from solegate.link.topics import roster_topic
from solegate.roster.dossier import Dossier
from solegate.roster.record import Record
from solegate.roster.roster import BUCKETS, Roster, bucket_of

FETCHES = 2  # at a time. A bucket stays well inside the 1,000 messages that Mosquitto queues by default.
CHECKS = 8  # buckets compared in one turn of the loop
SETTLE_S = 1.0  # a writer's digest follows its record, so a fresh difference usually mends itself
ECHO_S, RETRY_S = 60, 5


class Replica(Protocol):
    @property
    def roster(self) -> Roster: ...
    def dossier(self, record: Record) -> Dossier: ...
    def absorb(self, dossiers: Iterable[Dossier]) -> None: ...


class RosterSync:
    """Keeps our roster and the broker's the same, for as long as one session lasts."""

    def __init__(self, session: Session, site: str, unit: str, cipher: Cipher, replica: Replica, post: Post) -> None:
        self.fault: str | None = None
        self.caught_up = False  # it has been settled at some time in this session
        self._session, self._cipher, self._replica, self._post = session, cipher, replica, post
        self._topic = partial(roster_topic, site, cipher.fingerprint)
        self._echo_topic = self._topic("echo", unit)
        self._digests: dict[str, bytes | None] = {}  # the broker's; None where it is known to be wrong
        self._due: dict[str, float] = {}  # buckets to compare, and when
        self._suspect: set[str] = set()  # buckets to fetch whatever their digest says
        self._fetched: dict[str, dict[str, Record]] = {}  # what the broker holds of the buckets being fetched
        self._arrived: list[Dossier] = []
        self._echoes: dict[bytes, tuple[float, Callable[[], None]]] = {}
        self._restart_at: float | None = None
        self._listening = False
        session.subscribe_to_self(self._echo_topic, self._on_echo)
        session.subscribe(self._topic("record", "+", "+"), self._on_record)
        self._start()

    @property
    def settled(self) -> bool:
        return self._listening and not self._due and not self._fetched

    def changed(self, bucket: str, records: list[Record], digest_before: bytes) -> None:
        """Spread changes that were made here. A bucket that may be out of date is fetched first."""
        quiet = self._listening and bucket not in self._fetched and bucket not in self._suspect
        if quiet and self._digests.get(bucket, b"") == digest_before:
            self._publish(bucket, records)
        else:
            self._due = {bucket: 0} | self._due | {bucket: 0}
            self.advance()

    def compare_all(self) -> None:
        """Spread many changes that were made here."""
        self._due = dict.fromkeys(BUCKETS, time.monotonic() + SETTLE_S) | self._due

    def advance(self) -> None:
        """Do what is due. Call it now and then."""
        now = time.monotonic()
        if self._restart_at is not None and now >= self._restart_at:
            self._start()
        if any(now > deadline for deadline, _ in self._echoes.values()):
            self._give_up("The broker does not pass on the roster. Check its ACL.")
        if not self._listening or not self._due or len(self._fetched) >= FETCHES:
            return
        ripe = [bucket for bucket, at in self._due.items() if at <= now and bucket not in self._fetched]
        for bucket in ripe[:CHECKS]:
            if len(self._fetched) < FETCHES:
                self._compare(bucket)
        if len(ripe) > CHECKS:
            self._post(self.advance)
        self._check_settled()

    def _start(self) -> None:
        self._restart_at, self._digests, self._due = None, {}, dict.fromkeys(BUCKETS, 0)
        self._session.subscribe(self._topic("digest", "+"), self._on_digest, stored=True)
        self._after_echo(self._listen)

    def _listen(self) -> None:
        self._listening = True
        self.advance()

    def _give_up(self, cause: str) -> None:
        self.fault, self._listening, self._restart_at = cause, False, time.monotonic() + RETRY_S
        self._suspect |= self._fetched.keys()
        self._fetched.clear()
        self._echoes.clear()

    def _compare(self, bucket: str) -> None:
        del self._due[bucket]
        if bucket in self._suspect or self._digests.get(bucket, b"") != self._replica.roster.digest(bucket):
            self._suspect.discard(bucket)
            self._fetched[bucket] = {}
            self._session.fetch(self._topic("record", bucket, "+"))
            self._after_echo(partial(self._reconcile, bucket))

    def _reconcile(self, bucket: str) -> None:
        self._absorb()
        if (theirs := self._fetched.pop(bucket, None)) is not None:
            ours = self._replica.roster.bucket(bucket)
            self._publish(bucket, [record for key, record in ours.items() if theirs.get(key) != record])
            self._check_settled()
            self.advance()

    def _check_settled(self) -> None:
        if self.settled:
            self.fault, self.caught_up = None, True

    def _publish(self, bucket: str, records: list[Record]) -> None:
        try:
            for record in records:
                self._send(self._topic("record", bucket, record.key), self._replica.dossier(record).to_bytes())
        except SolegateError as error:
            self._give_up(str(error))
            return
        digest = self._replica.roster.digest(bucket)
        if digest != self._digests.get(bucket, b""):
            self._digests[bucket] = digest
            self._send(self._topic("digest", bucket), digest)

    def _send(self, topic: str, plain: bytes) -> None:
        self._session.publish(topic, self._cipher.seal(plain, topic), retain=True, done=self._on_answer)

    def _after_echo(self, then: Callable[[], None]) -> None:
        token = secrets.token_bytes(8)
        self._echoes[token] = (time.monotonic() + ECHO_S, then)
        self._session.publish(self._echo_topic, token, done=self._on_answer)

    def _on_answer(self, refusal: str | None) -> None:
        if refusal:
            self._give_up(f"The broker refuses the roster: {refusal}. Check its ACL.")

    def _on_echo(self, message: MqttMessage) -> None:
        if waiting := self._echoes.pop(message.payload, None):
            waiting[1]()

    def _on_digest(self, message: MqttMessage) -> None:
        if (bucket := message.topic[-2:]) in BUCKETS:
            self._digests[bucket] = self._open(message)
            self._due.setdefault(bucket, time.monotonic() + SETTLE_S)

    def _on_record(self, message: MqttMessage) -> None:
        key = message.topic.rpartition("/")[2]
        if (plain := self._open(message)) is None:
            if self._replica.roster.record(key):
                self._distrust(key)
            return
        try:
            dossier = Dossier.from_bytes(plain)
        except SolegateError as error:
            self._give_up(str(error))
            return
        self._fetched.get(bucket_of(key), {})[key] = dossier.record
        if not self._arrived:
            self._post(self._absorb)  # behind the messages that are already waiting, so that they share one sync
        self._arrived.append(dossier)

    def _absorb(self) -> None:
        arrived, self._arrived = self._arrived, []
        try:
            self._replica.absorb(arrived)
        except SolegateError as error:
            self._give_up(str(error))
            return
        for theirs in (dossier.record for dossier in arrived):
            self._due.setdefault(bucket_of(theirs.key), time.monotonic() + SETTLE_S)
            if self._replica.roster.record(theirs.key) != theirs:
                self._distrust(theirs.key)

    def _distrust(self, key: str) -> None:
        """Have a bucket fetched, because the broker holds something other than our record of this key."""
        bucket = bucket_of(key)
        if bucket in self._fetched:
            self._fetched[bucket].pop(key, None)
        else:
            self._suspect.add(bucket)
            self._due[bucket] = 0

    def _open(self, message: MqttMessage) -> bytes | None:
        try:
            return self._cipher.open(message.payload, message.topic)
        except Unreadable:
            return None


def clear_retired(session: Session, site: str, fingerprint: str) -> None:
    """Delete the roster that the broker still holds under a site key that is no longer used."""

    def delete(message: MqttMessage) -> None:
        if message.payload:
            session.publish(message.topic, b"", retain=True)

    session.fetch(roster_topic(site, fingerprint, "#"), delete)
