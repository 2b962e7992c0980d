"""One roster for the site. The broker retains a sealed copy, and each unit keeps that copy and its own the same.

    record/BUCKET/KEY   a dossier
    archive/BUCKET      the bucket's tombstones and its guests without biometrics, once there are many
    digest/BUCKET       the digest of that bucket, as the last unit to write to it saw it
    echo/UNIT           a unit's note to itself, which comes back behind everything that it asked for earlier

A unit whose digest differs from the broker's fetches that bucket, merges it, and publishes whatever the broker
lacked. That one rule brings a new or absent unit up to date, refills a broker that lost its store, and undoes a
forged or replayed message. All of it is done in short turns, so that no guest waits for it.
"""

import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import islice
from typing import Protocol, TypeVar

from solegate.cipher import Cipher, Unreadable
from solegate.errors import SolegateError
from solegate.link.fetched import LOOSE, Fetched, OldUnits
from solegate.link.session import MqttMessage, Post, Session
from solegate.link.topics import roster_topic
from solegate.roster.archive import Archive, belongs_in_archive
from solegate.roster.dossier import Dossier
from solegate.roster.record import Record
from solegate.roster.roster import BUCKETS, Roster, bucket_of

FETCHES = 2  # at a time. A bucket stays well inside the 1,000 messages that Mosquitto queues by default.
TURN = 8  # records published in one turn of the loop
MERGED = 32  # records merged in one turn. They share its two waits for the disk.
WINDOW = 64  # messages that the broker has yet to acknowledge
SETTLE_S = 1.0  # a writer's digest follows its record, so a fresh difference usually mends itself
FEW = 2  # records that one command changes, as when a wristband is handed on
GATHER_S = 0.1  # without more, after which many changes are spread
ECHO_S, RETRY_S = 60, 5
T = TypeVar("T")


class Replica(Protocol):
    @property
    def roster(self) -> Roster: ...
    def dossier(self, record: Record) -> Dossier: ...
    def absorb(self, dossiers: Iterable[Dossier]) -> None: ...
    def absorb_tombstones(self, bucket: str, keys: Collection[str]) -> None: ...


class RosterSync:
    """Keeps our roster and the broker's the same, for as long as one session and one site key last."""

    def __init__(
        self,
        session: Session,
        site: str,
        unit: str,
        cipher: Cipher,
        replica: Replica,
        post: Post,
        old_units: Callable[[], OldUnits],
    ) -> None:
        self.fault: str | None = None
        self.caught_up = False  # every bucket has been brought in step at some time in this session
        self.has_mended = False  # the broker lacked something of ours
        self._session, self._cipher, self._replica, self._post = session, cipher, replica, post
        self._old_units = old_units
        self._topic = partial(roster_topic, site, cipher.fingerprint)
        self._echo_topic = self._topic("echo", unit)
        self._digests: dict[str, bytes | None] = {}  # the broker's; None where it is known to be wrong
        self._due: OrderedDict[str, float] = OrderedDict()  # buckets to compare, and when
        self._suspect: set[str] = set()  # buckets to fetch whatever their digest says
        self._compared: set[str] = set()  # buckets of which we have heard all that the broker holds
        self._fetched: dict[str, Fetched] = {}
        self._arrived: deque[Dossier] = deque()
        self._unsent: OrderedDict[str, dict[str, bool]] = OrderedDict()  # by bucket and key: publish, or else delete
        self._gathered: set[str] = set()  # keys that an import or a restore has changed
        self._gathered_at = 0.0
        self._sent_loose = dict.fromkeys(BUCKETS, 0)
        self._echoes: dict[bytes, tuple[float, Callable[[], None]]] = {}
        self._in_flight = 0
        self._restart_at: float | None = None
        self._listening = self._has_turn = False
        session.subscribe_to_self(self._echo_topic, self._on_echo)
        session.subscribe(self._topic("record", "+", "+"), self._on_record)
        session.subscribe(self._topic("archive", "+"), self._on_archive)
        self._start()

    @property
    def settled(self) -> bool:
        work = self._due, self._fetched, self._arrived, self._gathered, self._unsent, self._in_flight
        return self._listening and not any(work)

    def changed(self, keys: Collection[str]) -> None:
        """Spread changes that were made here. A few go at once, for they may be orders. Many wait for the rest."""
        if len(keys) > FEW:
            self._gathered.update(keys)
            self._gathered_at = time.monotonic()
            return
        for key in keys:
            bucket = bucket_of(key)
            self._unsent.setdefault(bucket, {})[key] = True
            self._unsent.move_to_end(bucket, last=False)
            if bucket in self._due and bucket not in self._compared:
                self._due.move_to_end(bucket, last=False)
        self._ask_for_turn()

    def tick(self) -> None:
        now = time.monotonic()
        if self._restart_at is not None and now >= self._restart_at:
            self._start()
        if any(now > deadline for deadline, _ in self._echoes.values()):
            self._give_up("The broker does not pass on the roster. Check its ACL.")
        if now - self._gathered_at > GATHER_S:
            while self._gathered:
                key = self._gathered.pop()
                self._unsent.setdefault(bucket_of(key), {})[key] = True
        if not (self.settled and self.caught_up):
            self._ask_for_turn()

    def close(self) -> None:
        for levels in (("record", "+", "+"), ("archive", "+"), ("digest", "+")):
            self._session.unsubscribe(self._topic(*levels))
        self._session.unsubscribe(self._echo_topic)
        self._listening, self._restart_at = False, None

    def _start(self) -> None:
        self._restart_at, self._digests, self._due = None, {}, OrderedDict.fromkeys(BUCKETS, 0)
        self._session.subscribe(self._topic("digest", "+"), self._on_digest, stored=True)
        self._after_echo(self._listen)

    def _listen(self) -> None:
        self._listening = True

    def _give_up(self, cause: str) -> None:
        self.fault, self._listening, self._restart_at = cause, False, time.monotonic() + RETRY_S
        self._suspect |= self._fetched.keys() | self._unsent.keys()
        for work in (self._fetched, self._echoes, self._unsent, self._compared):
            work.clear()

    def _ask_for_turn(self) -> None:
        if not self._has_turn:
            self._has_turn = True
            self._post(self._take_turn)

    def _take_turn(self) -> None:
        self._has_turn = False
        try:
            has_worked = self._absorb() | (
                self._listening and (self._publish() or self._reconcile() or self._compare())
            )
        except SolegateError as error:
            self._give_up(str(error))
            has_worked = bool(self._arrived)
        if has_worked:
            self._ask_for_turn()
        elif self._listening and len(self._compared) == len(BUCKETS) and not (self._unsent or self._in_flight):
            self.fault, self.caught_up = None, True

    def _absorb(self) -> bool:
        arrived = [self._arrived.popleft() for _ in range(min(MERGED, len(self._arrived)))]
        self._replica.absorb(arrived)
        for theirs in (dossier.record for dossier in arrived):
            if (bucket := bucket_of(theirs.key)) not in self._fetched:
                self._compare_soon(bucket)
                if self._replica.roster.record(theirs.key) != theirs:  # it has taken the place of something of ours
                    self._unsent.setdefault(bucket, {})[theirs.key] = True
        return bool(arrived)

    def _publish(self) -> bool:
        """Send some of one bucket's changes. Until we have compared a bucket, they might overwrite newer ones."""
        ready = (bucket for bucket in self._unsent if bucket in self._compared and bucket not in self._fetched)
        if self._in_flight >= WINDOW or (bucket := next(ready, None)) is None:
            return False
        unsent = self._unsent[bucket]
        for key in list(islice(unsent, TURN)):
            record = self._replica.roster.record(key)
            if unsent.pop(key) and record:
                self._send(self._topic("record", bucket, key), self._replica.dossier(record).to_bytes())
                self._note_loose(record)
            else:
                self._send(self._topic("record", bucket, key), None)
        if not unsent:
            del self._unsent[bucket]
            if (digest := self._replica.roster.digest(bucket)) != self._digests.get(bucket, b""):
                self._digests[bucket] = digest
                self._send(self._topic("digest", bucket), digest)
        return True

    def _note_loose(self, record: Record) -> None:
        """Have a bucket looked at if its archive may hold a guest who is now erased, or is due to be written."""
        bucket = bucket_of(record.key)
        if belongs_in_archive(record):
            self._sent_loose[bucket] += 1
            if record.erased or self._sent_loose[bucket] == LOOSE:
                self._distrust(bucket)

    def _compare(self) -> bool:
        now = time.monotonic()
        ripe = (
            bucket
            for bucket, at in self._due.items()
            if at <= now and bucket not in self._fetched and not (bucket in self._unsent and bucket in self._compared)
        )
        if len(self._fetched) >= FETCHES or self._in_flight >= WINDOW or (bucket := next(ripe, None)) is None:
            return False
        if self._arrived and bucket in self._compared:  # they may be what it lacks
            return False
        del self._due[bucket]
        if bucket in self._suspect or self._digests.get(bucket, b"") != self._replica.roster.digest(bucket):
            self._suspect.discard(bucket)
            self._fetched[bucket] = fetched = Fetched()
            self._session.fetch(self._topic("archive", bucket), self._topic("record", bucket, "+"))
            self._after_echo(fetched.complete)
        else:
            self._compared.add(bucket)
        return True

    def _reconcile(self) -> bool:
        """Once all that the broker holds of a bucket is merged, set about mending its copy."""
        bucket = next((bucket for bucket, fetched in self._fetched.items() if fetched.is_complete), None)
        if bucket is None or any(bucket_of(dossier.record.key) == bucket for dossier in self._arrived):
            return False
        self._replica.absorb_tombstones(bucket, self._fetched[bucket].archive.tombstones)
        mending = self._fetched.pop(bucket).mending(self._replica.roster, bucket, self._old_units())
        self.has_mended |= bool(mending.archive or mending.records)
        if mending.archive:
            self._send(self._topic("archive", bucket), mending.archive.to_bytes())
        self._unsent[bucket], self._sent_loose[bucket] = mending.records, 0
        self._unsent.move_to_end(bucket, last=False)
        self._compared.add(bucket)
        return True

    def _compare_soon(self, bucket: str) -> None:
        if bucket in self._compared:
            self._due[bucket] = time.monotonic() + SETTLE_S

    def _distrust(self, bucket: str) -> None:
        """Have a bucket fetched, whatever its digest says."""
        self._suspect.add(bucket)
        self._compare_soon(bucket)

    def _send(self, topic: str, plain: bytes | None) -> None:
        self._in_flight += 1
        payload = b"" if plain is None else self._cipher.seal(plain, topic)
        self._session.publish(topic, payload, retain=True, done=self._on_answer)

    def _after_echo(self, then: Callable[[], None]) -> None:
        token = secrets.token_bytes(8)
        self._echoes[token] = (time.monotonic() + ECHO_S, then)
        self._in_flight += 1
        self._session.publish(self._echo_topic, token, done=self._on_answer)

    def _on_answer(self, refusal: str | None) -> None:
        self._in_flight -= 1
        if refusal:
            self._give_up(f"The broker refuses the roster: {refusal}. Check its ACL.")
        if self._in_flight in (0, WINDOW // 2):
            self._ask_for_turn()

    def _on_echo(self, message: MqttMessage) -> None:
        if waiting := self._echoes.pop(message.payload, None):
            waiting[1]()
            self._ask_for_turn()

    def _on_digest(self, message: MqttMessage) -> None:
        if (bucket := message.topic[-2:]) in self._sent_loose:
            self._digests[bucket] = self._open(message)
            self._due.setdefault(bucket, time.monotonic() + SETTLE_S)

    def _on_record(self, message: MqttMessage) -> None:
        key = message.topic.rpartition("/")[2]
        bucket, dossier = bucket_of(key), self._read(message, Dossier.from_bytes)
        if fetched := self._fetched.get(bucket):
            fetched.note_record(key, dossier.record if dossier else None)
        elif dossier is None and self._replica.roster.record(key):
            self._distrust(bucket)
        if dossier:
            if self._unsent.get(bucket, {}).get(key) is False:
                del self._unsent[bucket][key]
            self._arrived.append(dossier)
            if not fetched or len(self._arrived) >= MERGED:  # the end of a fetch asks for a turn too
                self._ask_for_turn()

    def _on_archive(self, message: MqttMessage) -> None:
        bucket = message.topic[-2:]
        if fetched := self._fetched.get(bucket):
            fetched.archive = self._read(message, Archive.from_bytes) or Archive()
            ours = self._replica.roster.record
            self._arrived += (Dossier(each) for key, each in fetched.archive.records.items() if each != ours(key))
            self._ask_for_turn()
        elif bucket in self._sent_loose:
            self._distrust(bucket)

    def _read(self, message: MqttMessage, read: Callable[[bytes], T]) -> T | None:
        try:
            return None if (plain := self._open(message)) is None else read(plain)
        except SolegateError as error:
            self._give_up(str(error))
            return None

    def _open(self, message: MqttMessage) -> bytes | None:
        try:
            return self._cipher.open(message.payload, message.topic)
        except Unreadable:
            return None
