"""Handlers of the commands about the unit itself."""

import re
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from solegate.control.call import Call
from solegate.errors import SolegateError
from solegate.protocol import commands, results
from solegate.protocol.messages import Status
from solegate.runtime.status import status
from solegate.runtime.unit import Unit
from solegate.store.store import find_damage

PAGE_MESSAGES = 1000
_UPDATING = ("preparing", "switching")


def read_journal(command: commands.ReadJournal, call: Call) -> results.JournalPage:
    messages = call.unit.event_log.read(command.from_seq, PAGE_MESSAGES)
    return results.JournalPage(messages=[message for _, message in messages])


def resend(command: commands.Resend, call: Call) -> results.Resending:
    unit = call.unit
    call.require_running()
    from_seq = max(command.from_seq, unit.store.journal.first_seq)
    unit.store.on_commit(partial(unit.event_log.outbox.resend, from_seq))
    return results.Resending(from_seq=from_seq, last_seq=unit.event_log.last_seq)


def report_status(command: commands.Status, call: Call) -> Status | None:
    unit = call.unit

    def report(damage: Future[str | None]) -> Status:
        if sign := damage.result():
            unit.faults.note_store_fault(unit.store.database.damaged(sign))
        return status(unit)

    if not command.thorough or unit.store.database.unusable:
        return status(unit)
    unit.loop.run_in_worker(
        "check", partial(find_damage, unit.config.state_dir), lambda found: call.complete(partial(report, found))
    )
    return None


def update(command: commands.Update, call: Call) -> results.Done:
    from solegate.update.download import download

    unit, config = call.unit, call.unit.config
    call.require_running()
    if (folder := config.drop_dir) is None:
        raise SolegateError("This unit was not installed with the updater, so it cannot take updates.")
    ca = config.mqtt.ca if config.mqtt else None  # so that the site's own server can offer bundles
    fetch = partial(download, command.url, folder, "\n".join(_certificates(ca)) if ca else None)
    unit.event_log.event("update", step="downloading", release=None, detail=None)
    unit.store.on_commit(partial(unit.loop.run_in_worker, "download", fetch, partial(_downloaded, unit)))
    return results.Done()


def report_update(command: commands.ReportUpdate, call: Call) -> results.Done:
    call.unit.event_log.event("update", step=command.step, release=command.release, detail=command.detail)
    call.unit.doorkeeper.door.signal("updating" if command.step in _UPDATING else "idle")
    return results.Done()


def _certificates(path: Path) -> list[str]:
    return re.findall("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", path.read_text(), re.DOTALL)


def _downloaded(unit: Unit, outcome: Future[Path]) -> None:
    error = outcome.exception()
    unit.event_log.event("update", step="refused" if error else "downloaded", release=None, detail=error and str(error))
