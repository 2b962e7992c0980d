"""Commands that wait their turn. They are done in order, one between any two jobs of the door."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from solegate.broadcast import Broadcast
from solegate.control.call import Send, error_reply
from solegate.control.screening import id_in
from solegate.errors import ErrorCode, Refused
from solegate.link.session import MqttMessage
from solegate.runtime.loop import Loop

MOST_WAITING, MOST_WAITING_BYTES = 20_000, 48 << 20
PATIENCE_S = 0.05  # so that a `claim` which is sent right behind its guest's pass finds it
# These go ahead once they have waited that long. A block does not, or an earlier `assign_wristband` would undo it.
URGENT = frozenset({"status", "lockdown", "open", "claim", "scan", "cancel_enrolment", "roll_call"})


@dataclass(frozen=True)
class Incoming:
    verb: str
    payload: bytes
    send: Send
    arrived_at: float  # on time.monotonic()
    local: bool = False
    is_still_ours: Callable[[], bool] = lambda: True  # asked when its turn comes


class Backlog:
    def __init__(self, loop: Loop) -> None:
        self.due: Broadcast[[Incoming]] = Broadcast()
        self._loop = loop
        self._urgent: deque[Incoming] = deque()
        self._other: deque[Incoming] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._urgent) + len(self._other)

    def add_message(self, send: Send, message: MqttMessage) -> None:
        """Take a command from the broker. A retained one gets no reply either: an empty one only clears its topic."""
        if not message.retained:
            self.add(Incoming(message.topic.rpartition("/")[2], message.payload, send, message.arrived_at))

    def add(self, incoming: Incoming) -> None:
        waiting = self._urgent if incoming.verb in URGENT else self._other
        is_heavy = waiting and self._bytes + len(incoming.payload) > MOST_WAITING_BYTES
        if len(waiting) >= MOST_WAITING or is_heavy:
            busy = Refused(ErrorCode.BUSY, "Too many commands are waiting. Send this one again later.")
            incoming.send("reply", error_reply(id_in(incoming.payload), busy))
            return
        if not (self._urgent or self._other):
            self._loop.post_later(self._do_next)
        waiting.append(incoming)
        self._bytes += len(incoming.payload)

    def _do_next(self) -> None:
        incoming = (self._urgent if self._is_urgents_turn() else self._other).popleft()
        self._bytes -= len(incoming.payload)
        if self._urgent or self._other:
            self._loop.post_later(self._do_next)
        if incoming.is_still_ours():
            self.due.send(incoming)

    def _is_urgents_turn(self) -> bool:
        if not (self._urgent and self._other):
            return bool(self._urgent)
        arrived_at = self._urgent[0].arrived_at
        return arrived_at <= self._other[0].arrived_at or time.monotonic() - arrived_at > PATIENCE_S
