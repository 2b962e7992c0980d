"""Passing on the taps at a reception's reader, for as long as a page is open that takes them."""

import time
from threading import Lock, Thread

from solegate.errors import SolegateError
from solegate.protocol.commands import ReadWristband
from solegate_tools.client.pool import ClientPool
from solegate_tools.desk.changes import Changes

WANTED_S = 10
RETRY_S = 1


class TapRelay:
    def __init__(self, pool: ClientPool, changes: Changes) -> None:
        self._pool, self._changes, self._lock = pool, changes, Lock()
        self._wanted_until: dict[str, float] = {}  # by reception. Each has a thread.

    def want(self, reception: str) -> None:
        """Send that reception's taps for a while longer, under the topic `tap RECEPTION`."""
        with self._lock:
            if reception not in self._wanted_until:
                Thread(target=self._relay, args=(reception,), name="taps", daemon=True).start()
            self._wanted_until[reception] = time.monotonic() + WANTED_S

    def stop(self) -> None:
        with self._lock:
            self._wanted_until = dict.fromkeys(self._wanted_until, 0)

    def _relay(self, reception: str) -> None:
        while self._is_wanted(reception):
            try:
                with self._pool.borrow() as site:
                    if wristband := site.named(reception).ask(ReadWristband()).wristband:
                        self._changes.send(f"tap {reception}", wristband)
            except SolegateError:  # the page's banner says what is away
                time.sleep(RETRY_S)

    def _is_wanted(self, reception: str) -> bool:
        with self._lock:
            if time.monotonic() > self._wanted_until[reception]:
                del self._wanted_until[reception]
            return reception in self._wanted_until
