"""The doors' last verdicts and alarms, in memory."""

from collections import deque
from collections.abc import Iterable
from threading import Lock
from typing import Any

MOST = 20
ALARMS = ("tailgate", "wrong_way", "overstay", "claim_refused", "door_forced", "door_held", "fire")
Message = dict[str, Any]


class RecentVerdicts:
    def __init__(self) -> None:
        self.messages: list[Message] = []  # the newest first
        self._erased: deque[str] = deque(maxlen=1000)  # a unit that was off can still send their names
        self._lock = Lock()

    def add(self, messages: Iterable[Message]) -> None:
        with self._lock:
            once = {message["id"]: message for message in (*self.messages, *messages)}
            latest = sorted(once.values(), key=lambda each: (each["time"], each["seq"]), reverse=True)[:MOST]
            self.messages = [_nameless(each) if each["guest_key"] in self._erased else each for each in latest]

    def rename(self, key: str, name: str | None) -> None:
        self.add([each | {"guest": name} for each in self.messages if each["guest_key"] == key])

    def erase(self, key: str) -> None:
        self._erased.append(key)
        self.add([])

    def clear(self) -> None:
        with self._lock:
            self.messages = []


def _nameless(message: Message) -> Message:
    return message | {"guest": None, "guest_key": None, "customer": None}
