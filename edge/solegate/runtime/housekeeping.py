"""What the loop does between blocks, four times a second."""

from contextlib import suppress

from solegate.runtime import systemd
from solegate.runtime.clock import DAY_S
from solegate.runtime.loop import Every
from solegate.runtime.status import status
from solegate.runtime.unit import Unit
from solegate.site.retention import may_purge, purge
from solegate.site.uplink import Uplink
from solegate.store.database import StoreFault

_DISABLING = ("store", "model", "mat", "door")  # faults that a guest at the door should be shown


class Housekeeping:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._second, self._seldom, self._purge = Every(1), Every(10), Every(600)
        self._heartbeat, self._daily = Every(60), Every(DAY_S)
        self._daily.is_due()  # not at the start: for a day, a rollback finds its templates
        self._published: object = None
        self._published_seq, self._shows_fault, self._may_purge = 0, False, False

    def __call__(self) -> None:
        unit = self._unit
        if self._second.is_due():
            systemd.notify("WATCHDOG=1")
            self._watch_parts()
        if unit.uplink:
            unit.uplink.tick()
            self._keep_status_fresh(unit.uplink)
        if (allowed := may_purge(unit)) != self._may_purge:
            self._may_purge = allowed
            self._purge.hurry()
        if self._seldom.is_due():
            self._keep_store()
        if self._purge.is_due():
            self._keep_time()
            if purge(unit):
                self._purge.hurry()
        if self._daily.is_due():
            for modality, keeper in unit.writer.keepers.items():
                unit.store.templates.drop_others(modality, keeper.recogniser.model.digest)

    def _watch_parts(self) -> None:
        unit = self._unit
        unit.clock.check()
        unit.faults.expire()
        unit.faults.note("door", unit.doorkeeper.door.fault)
        if unit.reception:
            unit.reception.check_deadline()
        if unit.mat:
            unit.mat.check_sensors()
        if (faulty := any(part in unit.faults for part in _DISABLING)) != self._shows_fault:
            self._shows_fault = faulty
            unit.doorkeeper.door.signal("fault" if faulty else "idle")

    def _keep_status_fresh(self, uplink: Uplink) -> None:
        unit = self._unit
        gist = (unit.faults.all, unit.doorkeeper.refusal, unit.clock.doubt, unit.caught_up, len(unit.writer.roster))
        if self._heartbeat.is_due() or gist != self._published:
            self._published, self._published_seq = gist, unit.event_log.last_seq
            uplink.publish_status(status(unit))

    def _keep_store(self) -> None:
        unit = self._unit
        if unit.event_log.last_seq != self._published_seq:
            self._heartbeat.hurry()
        if unit.scans and "scanner" in unit.faults and not unit.scans.busy:
            unit.scans.check()
        unit.store.database.wipe()
        unit.event_log.save_mark()
        if "store" in unit.faults:
            with suppress(StoreFault):
                unit.store.database.prove_writable()
                unit.faults.note("store", None)
                for keeper in unit.writer.keepers.values():
                    keeper.build_in_worker(unit.loop)

    def _keep_time(self) -> None:
        if self._unit.clock.trusted:
            self._unit.store.database.set("trusted_time", self._unit.clock.now_s())
