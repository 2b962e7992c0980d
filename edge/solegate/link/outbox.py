"""Sending the journal in order. A message counts as delivered only on a good reason code from the broker."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from solegate.link.session import Session

WINDOW = 128
TURN = 32  # messages at a time, so that the door never waits long
RETRY_S = 2


@dataclass(frozen=True)
class Outgoing:
    seq: int
    topic: str
    payload: bytes


class Outbox:
    def __init__(self, read: Callable[[int, int], list[Outgoing]], delivered: int) -> None:
        """Start behind `delivered`. `read(from_seq, most)` gives the journal's next messages."""
        self.delivered = delivered
        self.progressed_at = 0.0  # on time.monotonic()
        self.refusal: str | None = None
        self._read = read
        self._session: Session | None = None
        self._next, self._in_flight, self._round, self._paused_until = delivered + 1, 0, 0, 0.0

    def use(self, session: Session | None) -> None:
        self._session = session
        self._rewind(self.delivered + 1)

    def resend(self, from_seq: int) -> None:
        self._rewind(min(from_seq, self._next, self.delivered + 1))

    def send(self) -> None:
        """Publish what there is room for. Call it when the journal has grown, and now and then."""
        # While the broker refuses, only the refused message is tried, so that none overtakes it.
        room = (1 if self.refusal else WINDOW) - self._in_flight
        if self._session and room > 0 and time.monotonic() >= self._paused_until:
            for message in self._read(self._next, min(room, TURN)):
                done = partial(self._answered, self._round, message)
                self._session.publish(message.topic, message.payload, done=done)
                self._next, self._in_flight = message.seq + 1, self._in_flight + 1

    def _rewind(self, seq: int) -> None:
        self._next, self._in_flight, self._round = seq, 0, self._round + 1
        self.send()

    def _answered(self, of_round: int, message: Outgoing, refusal: str | None) -> None:
        """Move the mark on, or go back to a refused message. Answers come in the order of publishing (MQTT 5, 4.6)."""
        if of_round != self._round:
            return
        if refusal:
            self.refusal = f"The broker refuses {message.topic}: {refusal}. Messages wait here. Check its ACL."
            self._paused_until = time.monotonic() + RETRY_S
            self._rewind(message.seq)
            return
        self.refusal, self.delivered = None, max(self.delivered, message.seq)
        self._in_flight, self.progressed_at = self._in_flight - 1, time.monotonic()
        if self._in_flight % (TURN // 2) == 0:
            self.send()
