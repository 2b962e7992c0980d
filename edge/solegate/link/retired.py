"""Deleting the roster that the broker still holds under a site key that is no longer used."""

from collections.abc import Callable
from functools import partial

from solegate.link.session import MqttMessage, Session
from solegate.link.topics import roster_topic
from solegate.roster.roster import BUCKETS


class RetiredRoster:
    """Deletes one old roster, a bucket at a time. A client can have only 65,535 messages under way."""

    def __init__(self, session: Session, site: str, fingerprint: str, unit: str, done: Callable[[], object]) -> None:
        self._session, self._done, self._buckets = session, done, list(BUCKETS)
        self._topic = partial(roster_topic, site, fingerprint)
        self._echo_topic = self._topic("cleared", unit)
        session.receive(self._topic("record", "+", "+"), self._delete)
        session.receive(self._topic("archive", "+"), self._delete)
        session.receive(self._topic("digest", "+"), self._delete)
        session.receive(self._topic("uses", "+"), self._delete)
        session.subscribe_to_self(self._echo_topic, lambda _: self._next())
        self._next()

    def _next(self) -> None:
        if not self._buckets:
            self._done()
            return
        bucket = self._buckets.pop()
        whole_buckets = (self._topic(level, bucket) for level in ("archive", "digest", "uses"))
        self._session.fetch(self._topic("record", bucket, "+"), *whole_buckets)
        self._session.publish(self._echo_topic, b"")

    def _delete(self, message: MqttMessage) -> None:
        if message.payload:
            self._session.publish(message.topic, b"", retain=True)
