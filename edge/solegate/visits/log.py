"""Every entry of the site's log goes through here, so that the store, the day's presence and the other units follow."""

import math
import secrets
from collections.abc import Sequence
from functools import partial

from solegate.access.passages import Entry, Note, stream_of
from solegate.broadcast import Broadcast
from solegate.roster.roster import Roster
from solegate.runtime.clock import JUMP_S, Clock
from solegate.store.passages import Head, Row, write_body
from solegate.store.store import Store

STEP_S = 0.001


class PassageLog:
    def __init__(self, unit: str, store: Store, roster: Roster, clock: Clock) -> None:
        self.stream = stream_of(unit, secrets.token_hex(4))
        self.heads = store.passages.heads()
        self.grown: Broadcast[[Sequence[Entry]]] = Broadcast()
        self.written_here: Broadcast[[int, Sequence[Row]]] = Broadcast()  # after which seq of our stream
        self.oldest_kept_s = -math.inf  # as far as that has been proven
        self._store, self._roster, self._clock = store, roster, clock
        self._latest_s = -math.inf
        self._note_times([head.time_s for head in self.heads.values()])

    def write(self, notes: Sequence[Note]) -> list[Row]:
        """Add entries of our own. Each is dated after all that we hold, so a slow clock cannot put an exit first."""
        head, rows = self._store.passages.head(self.stream), list[Row]()
        for seq, note in enumerate(notes, head.seq + 1):
            now_s = self._clock.now_s()
            self._latest_s = max(now_s, self._latest_s + STEP_S) if self._latest_s < now_s + JUMP_S else now_s
            rows.append(Row(self._latest_s, self.stream, seq, write_body(note.what), note.guest, note.pass_id))
        if rows:
            self._add(self.stream, rows, Head(rows[-1].seq, max(head.time_s, self._latest_s)))
            self._store.on_commit(partial(self.written_here.send, head.seq, rows))
        return rows

    def absorb(self, stream: str, after_seq: int, rows: Sequence[Row], head: Head) -> None:
        """Take a stretch of a stream from another unit, if it joins on to what we hold."""
        held = self.heads.get(stream, Head())
        if after_seq <= held.seq < head.seq and stream != self.stream:
            news = [self._if_erased(row) for row in rows if row.seq > held.seq and row.time_s >= self.oldest_kept_s]
            with self._store.database.unsynced():  # the others still have it after a power cut
                self._add(stream, news, Head(head.seq, max(held.time_s, head.time_s)))
            self._note_times([row.time_s for row in news])

    def purge(self, before_s: float, after_s: float) -> bool:
        """Delete some of what is too old, or lies in the future. Say if more may be due."""
        self.oldest_kept_s = before_s
        has_more = self._store.passages.purge(before_s, after_s)
        self.heads = self._store.passages.heads()
        return has_more

    def _add(self, stream: str, rows: Sequence[Row], head: Head) -> None:
        def follow() -> None:
            self.heads[stream] = head
            self.grown.send([row.entry() for row in rows])

        self._store.passages.add(stream, rows, head)
        self._store.on_commit(follow)

    def _if_erased(self, row: Row) -> Row:
        record = self._roster.record(row.guest) if row.guest else None
        return row._replace(guest=None, pass_id=None) if record and record.erased else row

    def _note_times(self, times_s: Sequence[float]) -> None:
        """Follow another unit's clock, unless it is so far ahead that it is wrong."""
        limit_s = self._clock.now_s() + JUMP_S
        self._latest_s = max([self._latest_s, *(time_s for time_s in times_s if time_s < limit_s)])
