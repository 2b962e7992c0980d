"""Live enrolments, each on a thread, so that one goes on whichever page is open."""

import time
from dataclasses import dataclass, field
from threading import Lock, Thread

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol.commands import Enrol
from solegate.protocol.footprint import Footprint
from solegate.protocol.messages import Progress
from solegate.protocol.results import Enrolled
from solegate_tools.client.live import enrol_live
from solegate_tools.client.pool import ClientPool
from solegate_tools.desk.changes import Changes

SHOWN_S = 60  # after its end. The prints are then dropped.


@dataclass
class Enrolment:
    command: Enrol
    progress: Progress | None = None
    prints: list[Footprint] = field(default_factory=list)
    result: Enrolled | None = None
    error: SolegateError | None = None
    ended_at: float | None = None


class Enrolments:
    def __init__(self, pool: ClientPool, changes: Changes) -> None:
        self._pool, self._changes, self._lock = pool, changes, Lock()
        self._at: dict[str, Enrolment] = {}  # by reception

    def at(self, reception: str | None) -> Enrolment | None:
        return self._at.get(reception or "")

    def begin(self, reception: str, command: Enrol) -> None:
        with self._lock:
            if (earlier := self.at(reception)) and earlier.ended_at is None:
                raise Refused(
                    ErrorCode.BUSY, "Another guest is being enrolled here. Wait for them, or stop that first."
                )
            enrolment = self._at[reception] = Enrolment(command)
        Thread(target=self._run, args=(reception, enrolment), name="enrolment", daemon=True).start()

    def forget(self, key: str | None = None) -> None:
        """Drop a guest's prints, and those that have been shown for long enough."""
        with self._lock:
            self._at = {
                reception: each
                for reception, each in self._at.items()
                if each.command.guest != key and (each.ended_at is None or time.monotonic() - each.ended_at < SHOWN_S)
            }

    def _run(self, reception: str, enrolment: Enrolment) -> None:
        def show(progress: Progress, prints: list[Footprint]) -> None:
            enrolment.progress, enrolment.prints = progress, prints
            self._changes.send("enrolment")

        try:
            with self._pool.borrow() as site:
                enrolment.result = enrol_live(site.named(reception), enrolment.command, show)
        except SolegateError as error:
            enrolment.error, enrolment.prints = error, []
        finally:
            enrolment.ended_at = time.monotonic()
            self._changes.send("enrolment")
            self._changes.send("guest", str(enrolment.command.guest))
