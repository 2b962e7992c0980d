"""Building the unit's status message, and publishing it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solegate import __version__
from solegate.access.happenings import Situation
from solegate.config import Config
from solegate.entrance.doorkeeper import CLOSURES
from solegate.entrance.learnt_mats import report_learnt
from solegate.entrance.mats import Mats
from solegate.protocol.messages import PROTOCOL, Status, iso_time
from solegate.recognition.outlook import lookalikes, mat_outlook, recognition_warnings
from solegate.recognition.running import Recognition
from solegate.roster.roster import MAX_GUESTS, Roster
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Every
from solegate.runtime.machine import measure_machine
from solegate.site.delivery import Delivery
from solegate.site.model_switch import ModelSwitch
from solegate.site.peers import Peers
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink
from solegate.store.database import Database
from solegate.store.journal import MOST_ROWS, Journal

if TYPE_CHECKING:
    from solegate.entrance.scans import Scans

RETAIN_S = 300  # for a status that has not changed. Each retained message brings the broker's next save nearer.
NEARLY_FULL = 0.7  # at 600 new guests a day, that leaves seven weeks


@dataclass(frozen=True)
class StatusReporter:
    config: Config
    running: bool
    clock: Clock
    database: Database
    journal: Journal
    roster: Roster
    situation: Callable[[], Situation]
    recognition: Recognition
    model_switch: ModelSwitch
    event_log: EventLog
    delivery: Delivery
    faults: Faults
    key: SiteKey
    peers: Peers
    uplink: Uplink
    mat: Mats | None
    scans: "Scans | None"

    def status(self) -> Status:
        config, now_s = self.config, self.clock.now_s()
        outlook, alike = mat_outlook(self.recognition, config, now_s), lookalikes(self.recognition, now_s)
        join = self.situation().premises.layout.joins.get(config.name)
        of_recognition = recognition_warnings(self.recognition, outlook, alike, bool(join and join.is_way_out))
        return Status(
            state="online" if self.running else "offline",
            unit=config.name,
            role=config.role,
            version=__version__,
            protocol=PROTOCOL,
            release=config.release_dir.name if config.release_dir else None,
            model=self.recognition.recognisers.version,
            simulated=self.recognition.recognisers.simulated,
            time=iso_time(self.clock.now_s()),
            clock_trusted=self.clock.trusted,
            journal=self.journal.id,
            first_seq=self.journal.first_seq,
            last_seq=self.event_log.last_seq,
            delivered_seq=self.delivery.outbox.delivered,
            guests=len(self.roster),
            caught_up=self.uplink.caught_up,
            lockdown=self.situation().locked_down,
            inside=self._inside(),
            missing=self._missing(),
            site_key=self.key.fingerprint,
            mat=outlook,
            lookalikes=alike,
            working=self._working(),
            faults=self.faults.all,
            warnings=[*self._warnings(), *of_recognition],
            source=self.mat.source.health() if self.mat else {},
            sensors=self.mat.bad_sensors() if self.mat else {},
            learnt_mats=report_learnt(self.database, config.geometry, config.pairs) if config.mat else [],
            machine=measure_machine(
                config.state_dir, session.own_address if (session := self.uplink.session) else None
            ),
        )

    def gist(self) -> object:
        """The parts of a status whose change is published at once."""
        site = self.uplink.caught_up, self._missing(), self.key.fingerprint, len(self.roster)
        return self.faults.all, self.situation().closure, self.clock.doubt, site, self.recognition.recognisers.version

    def _inside(self) -> dict[str, int]:
        premises = self.situation().premises
        return {zone: premises.presence.people_in([zone]) for zone in premises.rules.zones} if premises.rules else {}

    def _missing(self) -> list[str]:
        return self.peers.missing if self.uplink.caught_up else []

    def _working(self) -> dict[str, bool]:
        """Whether each part works, for the parts that the unit has and has tried."""
        ready = {
            "store": True,
            "model": True if self.recognition.recognisers.folder else None,
            "mat": self.mat.has_samples if self.mat else None,
            "lane": self.mat.lane_has_samples if self.mat else None,
            "scanner": self.scans.checked if self.scans else None,
            "door": True if self.running and self.config.door else None,
            "wristband": True if self.running and self.config.wristband else None,
            "exit_reader": True if self.running and self.config.exit_reader else None,
            "controller": True if self.running and self.config.controller else None,
            "broker": self.uplink.connected if self.running and self.config.mqtt else None,
        }
        return {part: works and part not in self.faults for part, works in ready.items() if works is not None}

    def _warnings(self) -> Iterator[str]:
        if (closure := self.situation().closure) and self.config.role == "door":
            yield CLOSURES[closure]
        premises = self.situation().premises
        if premises.layout.joins and self.config.role == "door" and self.config.name not in premises.layout.joins:
            yield "The site's rules give this door no zones, so it counts nobody. Add it with `solegate rules set`."
        if premises.rules and (old := [unit for unit, peer in self.peers.alive.items() if peer.is_old]):
            yield f"{', '.join(old)} runs Solegate 0.1, which keeps none of the site's rules. Update it."
        for sensor, modality, noun in ((self.mat, "mat", "strides"), (self.scans, "sole", "soles")):
            if sensor and self.recognition.recognisers.folder and modality not in self.recognition.keepers:
                yield f"The model knows no {noun}, so this unit cannot check any. Train it on {noun} too."
        if self.running and (lost := self.model_switch.unloadable):
            yield f"This unit does not run the delivered model {lost.delivery.version}. {lost.cause}"
        if doubt := self.clock.doubt:
            yield f"The clock {doubt}, and nothing is deleted by age. Check the time server."
        if others := self.peers.with_another_time:
            yield (
                f"The clock is over an hour from that of {', '.join(others)}. Nothing is deleted by age. "
                "Check the time servers."
            )
        if len(self.roster) >= NEARLY_FULL * MAX_GUESTS:
            yield (
                f"The site has {len(self.roster):,} guests, and the limit is {MAX_GUESTS:,}. Give passes an end, and "
                "see privacy.guest_days and privacy.forget_old_guests. No guest is forgotten while a unit is missing."
            )
        if self.config.mqtt and self.delivery.waiting > MOST_ROWS // 2:
            yield f"The outbox is over half full. Beyond {MOST_ROWS:,} messages the oldest go. Connect the broker."


class StatusPublisher:
    """Publishes the status on a change and each minute, and within 10 s of the journal's growing."""

    def __init__(self, reporter: StatusReporter, event_log: EventLog, uplink: Uplink) -> None:
        self._reporter, self._event_log, self._uplink = reporter, event_log, uplink
        self._minute, self._for_journal, self._retaining = Every(60), Every(10), Every(RETAIN_S)
        self._gist: object = None
        self._seq = 0
        uplink.came_online.subscribe(self._publish)

    def tick(self) -> None:
        has_grown = self._for_journal.is_due() and self._event_log.last_seq != self._seq
        if not self._uplink.connected:
            return
        if has_grown or self._reporter.gist() != self._gist or self._retaining.is_due():
            self._publish()
        elif self._minute.is_due():
            self._uplink.publish("status", self._reporter.status().model_dump_json().encode())

    def say_goodbye(self) -> None:
        if self._uplink.connected:
            self._send(self._reporter.status().model_copy(update={"state": "offline"}))

    def _publish(self) -> None:
        self._gist, self._seq = self._reporter.gist(), self._event_log.last_seq
        self._send(self._reporter.status())

    def _send(self, status: Status) -> None:
        self._uplink.publish("status", status.model_dump_json().encode(), retain=True)
