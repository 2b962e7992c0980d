"""Handlers of the commands about the unit and the site themselves."""

import math
import re
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from solegate.config import Config
from solegate.control.call import Call, Later, in_slices
from solegate.control.who import who_of
from solegate.entrance.outputs import Outputs
from solegate.errors import ErrorCode, Refused
from solegate.link.outbox import Outbox
from solegate.protocol import commands, results
from solegate.protocol.messages import Status
from solegate.roster.lookup import require
from solegate.roster.roster import Roster
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.peers import Peers
from solegate.site.site_key import SiteKey
from solegate.store.database import Database
from solegate.store.journal import Selection
from solegate.store.store import Store, find_damage

PAGE_MESSAGES = 1000
SEARCHED_ROWS, READ_ROWS = 10_000, 200  # in one turn
_UPDATING = ("preparing", "switching")


def set_site_key(key: SiteKey, peers: Peers, command: commands.SetSiteKey) -> results.Done:
    notice = key.read(command.notice)
    old = [unit for unit, peer in peers.with_our_key.items() if peer.is_old and unit not in notice.retired_units]
    if old and key.is_news(notice):
        raise Refused(
            ErrorCode.WRONG_UNIT,
            f"{', '.join(old)} cannot take a key through the broker, and would be left out. Update every unit first.",
        )
    key.adopt(command.notice)
    return results.Done()


@dataclass(frozen=True)
class JournalHandlers:
    store: Store
    event_log: EventLog
    outbox: Outbox
    roster: Roster
    loop: Loop

    def read(self, command: commands.ReadJournal) -> Later:
        is_of_one = command.guest or command.customer or command.wristband
        only = Selection(
            guest=require(self.roster, who_of(command)).key if is_of_one else None,
            from_s=command.since.timestamp() if command.since else -math.inf,
            until_s=command.until.timestamp() if command.until else math.inf,
        )
        return in_slices(self.loop, self._search(max(command.from_seq, self.store.journal.first_seq), only))

    def _search(self, from_seq: int, only: Selection) -> Generator[None, None, results.JournalPage]:
        """Go through the journal a stretch at a time. A clock can go back, so rows of any time may lie anywhere."""
        found: list[dict[str, Any]] = []
        while from_seq <= self.event_log.last_seq and len(found) < PAGE_MESSAGES:
            stretch = replace(only, last_seq=from_seq + SEARCHED_ROWS - 1)
            rows = self.event_log.read(from_seq, min(READ_ROWS, PAGE_MESSAGES - len(found)), stretch)
            found += [message for _, message in rows]
            from_seq = (found[-1]["seq"] if rows else min(stretch.last_seq, self.event_log.last_seq)) + 1
            yield
        return results.JournalPage(messages=found)

    def resend(self, command: commands.Resend) -> results.Resending:
        from_seq = max(command.from_seq, self.store.journal.first_seq)
        self.store.on_commit(partial(self.outbox.resend, from_seq))
        return results.Resending(from_seq=from_seq, last_seq=self.event_log.last_seq)


@dataclass(frozen=True)
class StatusHandlers:
    status: Callable[[], Status]
    waiting: Callable[[], int]
    database: Database
    state_dir: Path
    faults: Faults
    loop: Loop

    def report(self, command: commands.Status) -> Status | Later:
        if command.thorough and not self.database.unusable:
            return Later(self._check_store)
        return self.status().model_copy(update={"waiting": self.waiting()})

    def _check_store(self, call: Call) -> None:
        check = partial(find_damage, self.state_dir)
        self.loop.run_in_worker("check", check, lambda found: call.complete(partial(self._report_with, found)))

    def _report_with(self, damage: Future[str | None]) -> Status:
        if sign := damage.result():
            self.faults.note_store_fault(self.database.damaged(sign))
        return self.status()


@dataclass(frozen=True)
class UpdateHandlers:
    config: Config
    store: Store
    event_log: EventLog
    door: Outputs
    loop: Loop

    def update(self, command: commands.Update) -> results.Done:
        from solegate.update.download import download

        if (folder := self.config.drop_dir) is None:
            raise Refused(
                ErrorCode.WRONG_UNIT, "This unit was not installed with the updater, so it cannot take updates."
            )
        ca = self.config.mqtt.ca if self.config.mqtt else None  # so that the site's own server can offer bundles
        fetch = partial(download, command.url, folder, "\n".join(_certificates(ca)) if ca else None)
        self.event_log.event("update", step="downloading", release=None, detail=None)
        self.store.on_commit(partial(self.loop.run_in_worker, "download", fetch, self._downloaded))
        return results.Done()

    def report(self, command: commands.ReportUpdate) -> results.Done:
        self.event_log.event("update", step=command.step, release=command.release, detail=command.detail)
        self.door.signal("updating" if command.step in _UPDATING else "idle")
        return results.Done()

    def _downloaded(self, outcome: Future[Path]) -> None:
        error = outcome.exception()
        step = "refused" if error else "downloaded"
        self.event_log.event("update", step=step, release=None, detail=error and str(error))


def _certificates(path: Path) -> list[str]:
    return re.findall("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", path.read_text(), re.DOTALL)
