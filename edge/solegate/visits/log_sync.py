"""One log for the site. Units hand it to each other, sealed, and the broker keeps none of it.

    passages/new         a unit's own entries, as it writes them
    passages/heads       every 2 s: how far a unit holds each stream
    passages/want/UNIT   asks that unit for the next page of a stream
    passages/page/UNIT   the answer

Any unit hands on any stream. So a unit that was off gets the entries of one that has since died, and a message that
is lost, replayed or forged costs only time.
"""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from solegate.cipher import Unreadable
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic
from solegate.protocol.messages import Message
from solegate.runtime.clock import JUMP_S, Clock
from solegate.runtime.loop import Every
from solegate.site.peers import BEAT_S, SILENT_S
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink
from solegate.store.passages import PAGE_ROWS, Head, Passages, Row
from solegate.visits.hearing import Hearing
from solegate.visits.log import PassageLog

M = TypeVar("M", bound=Message)


class _Heads(Message):
    unit: str
    time_s: float
    heads: dict[str, Head]


class _Want(Message):
    unit: str
    stream: str
    after_seq: int


class _Page(Message):
    """All that is left of a stream after one seq, up to `head`."""

    stream: str
    after_seq: int
    rows: Sequence[Row]
    head: Head


class LogSync:
    def __init__(
        self,
        site: str,
        unit: str,
        log: PassageLog,
        passages: Passages,
        hearing: Hearing,
        uplink: Uplink,
        key: SiteKey,
        clock: Clock,
    ) -> None:
        self._topic, self._unit = partial(units_topic, site, "passages"), unit
        self._log, self._passages, self._hearing = log, passages, hearing
        self._uplink, self._key, self._clock = uplink, key, clock
        self._period = Every(BEAT_S)
        self._ahead: dict[str, _Heads] = {}  # units that hold more than we do
        self._spoke_at: dict[str, float] = {}
        self._asked: tuple[str, float] | None = None  # whom, and until when we wait
        uplink.session_began.subscribe(self._listen)
        log.written_here.subscribe(self._spread)

    def tick(self, keeps_a_log: bool) -> None:
        if not self._uplink.session:
            self._hearing.forget()
        elif keeps_a_log and self._period.is_due():
            self._send(_Heads(unit=self._unit, time_s=self._clock.now_s(), heads=self._log.heads), "heads")
        if self._asked and time.monotonic() > self._asked[1]:
            self._ahead.pop(self._asked[0], None)
            self._asked = None
            self._catch_up()

    def _listen(self, session: Session) -> None:
        self._ahead, self._spoke_at, self._asked = {}, {}, None
        session.subscribe(self._topic("new"), partial(self._receive, _Page, self._absorb))
        session.subscribe(self._topic("heads"), partial(self._receive, _Heads, self._on_heads))
        session.subscribe(self._topic("want", self._unit), partial(self._receive, _Want, self._on_want))
        session.subscribe(self._topic("page", self._unit), partial(self._receive, _Page, self._on_page))
        self._period.hurry()

    def _spread(self, after_seq: int, rows: Sequence[Row]) -> None:
        head = Head(rows[-1].seq, rows[-1].time_s)
        self._send(_Page(stream=self._log.stream, after_seq=after_seq, rows=rows, head=head), "new")

    def _on_heads(self, theirs: _Heads) -> None:
        if time.monotonic() > self._spoke_at.get(theirs.unit, -math.inf) + SILENT_S:
            self._period.hurry()  # it has just come back, and should not have to wait for our next
        self._ahead[theirs.unit], self._spoke_at[theirs.unit] = theirs, time.monotonic()
        self._catch_up()

    def _catch_up(self) -> None:
        """Ask for a page at a time, of the latest stream. A unit with another time dates its entries elsewhere."""
        for unit, theirs in list(self._ahead.items()):
            if not (lacking := [stream for stream, head in theirs.heads.items() if self._lacks(stream, head)]):
                del self._ahead[unit]
                if abs(theirs.time_s - self._clock.now_s()) < JUMP_S:
                    self._hearing.note_in_step(unit)
            elif not self._asked:
                stream = max(lacking, key=lambda each: theirs.heads[each].time_s)
                self._asked = unit, time.monotonic() + SILENT_S
                held = self._log.heads.get(stream, Head())
                self._send(_Want(unit=self._unit, stream=stream, after_seq=held.seq), "want", unit)

    def _lacks(self, stream: str, theirs: Head) -> bool:
        is_wanted = stream != self._log.stream and theirs.time_s >= self._log.oldest_kept_s
        return is_wanted and theirs.seq > self._log.heads.get(stream, Head()).seq

    def _on_want(self, want: _Want) -> None:
        if head := self._log.heads.get(want.stream):
            rows = self._passages.of_stream(want.stream, want.after_seq)
            head = Head(rows[-1].seq, max(row.time_s for row in rows)) if len(rows) == PAGE_ROWS else head
            self._send(_Page(stream=want.stream, after_seq=want.after_seq, rows=rows, head=head), "page", want.unit)

    def _on_page(self, page: _Page) -> None:
        self._absorb(page)
        self._asked = None
        self._catch_up()

    def _absorb(self, page: _Page) -> None:
        self._log.absorb(page.stream, page.after_seq, page.rows, page.head)

    def _send(self, message: Message, *levels: str) -> None:
        if (session := self._uplink.session) and (cipher := self._key.site_cipher):
            topic = self._topic(*levels)
            session.publish_lossy(topic, cipher.seal(message.model_dump_json().encode(), topic))

    def _receive(self, kind: type[M], take: Callable[[M], None], message: MqttMessage) -> None:
        read = None
        with suppress(Unreadable, ValueError):  # it is under another site key, which `status` reports
            if cipher := self._key.site_cipher:
                read = kind.model_validate_json(cipher.open(message.payload, message.topic))
        if read:
            take(read)
