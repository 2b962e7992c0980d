"""Telling open pages what has changed. They fetch it themselves, so news carries no name."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Lock

Change = tuple[str, str]  # a topic, and for a few of them a value


class Changes:
    def __init__(self) -> None:
        self.count = 0
        self._lock = Lock()
        self._last: dict[str, int] = {}  # by topic: the count at its last change
        self._listeners: list[SimpleQueue[Change]] = []

    @property
    def listeners(self) -> int:
        return len(self._listeners)

    def send(self, topic: str, value: str = "") -> None:
        with self._lock:
            self.count = self._last[topic] = self.count + 1
            for listener in self._listeners:
                listener.put((topic, value))

    @contextmanager
    def listen(self, since: int) -> Iterator[SimpleQueue[Change]]:
        """A queue of what changes from now on. It begins with the topics that have changed since that count."""
        queue: SimpleQueue[Change] = SimpleQueue()
        with self._lock:
            for topic in (topic for topic, count in self._last.items() if count > since):
                queue.put((topic, ""))
            self._listeners.append(queue)
        try:
            yield queue
        finally:
            with self._lock:
                self._listeners.remove(queue)
