"""The parts that need no device. A stopped unit, which the command line opens for one command, has only these."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from solegate.access.happenings import Situation
from solegate.config import Config
from solegate.evidence import Modality
from solegate.link.topics import unit_topic
from solegate.recognition.recognisers import Recognisers
from solegate.recognition.running import Recognition
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.roster import Roster
from solegate.runtime.clock import Clock, SystemTime
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.audit import Audit, RunningModel
from solegate.site.broker_save import BrokerSave
from solegate.site.confirmations import Confirmations
from solegate.site.delivery import Delivery
from solegate.site.known_units import KnownUnits
from solegate.site.membership import Membership
from solegate.site.peers import Peers
from solegate.site.site_key import SiteKey
from solegate.site.unstored import Unstored
from solegate.site.uplink import Sharing, Uplink
from solegate.site.writer import RosterWriter
from solegate.store.database import StoreFault
from solegate.store.store import Store, owning


class Core:
    def __init__(self, config: Config, store: Store, recognisers: Recognisers, system: SystemTime, loop: Loop) -> None:
        self.config, self.store, self.loop = config, store, loop
        self.roster = Roster(store.guests.records(), store.guests.tombstones)
        self.clock = Clock(system, store.database)
        self.event_log = EventLog(store, self.roster, self.clock)
        self.faults = Faults(self.event_log)
        self.delivery = Delivery(
            store.journal, self.event_log, self.faults, partial(unit_topic, config.site, config.name)
        )

        self.membership, self.unstored = Membership(store), Unstored(store)
        self.model = RunningModel(recognisers.version, recognisers.subjects)
        audit = Audit(self.event_log, self.membership, self.model)
        self.writer = RosterWriter(config.name, store, self.roster, audit, self.clock, self.unstored)
        self.writer.note_trained(self.model)
        if store.database.get("lockdown_is_owed"):  # release 0.1 kept an order so until it had reached the site
            with store.transaction():
                self.writer.set_lockdown(True, config.name)
                store.database.set("lockdown_is_owed", False)
        self.recognition = Recognition(recognisers, self.keepers_for(recognisers))
        for keeper in self.recognition.keepers.values():
            keeper.fill()
            keeper.calibrator.start()
        self._report_lookalikes()
        self.writer.changed.subscribe(self.recognition.follow)
        self.recognition.switched.subscribe(self._note_model)

        self.key = SiteKey(config, store.database)
        self.known = KnownUnits(store.database, config.name if config.role == "door" else None)
        self.peers = Peers(config.name, self.key, self.clock, self.known)
        self.peers.drop_revoked()
        self.key.changed.subscribe(self.peers.drop_revoked)
        shares = config.shares_roster and not store.database.unusable
        sharing = Sharing(self.writer, self.key) if shares else None
        self.uplink = Uplink(config, sharing, self.delivery.outbox, self.peers, self.faults, loop)
        self.confirmations = Confirmations(config.site, config.name, self.roster, self.uplink, self.peers, self.known)
        self.writer.changed.subscribe(self.confirmations.follow)
        self.broker_save = BrokerSave(config.site, self.uplink, loop)

    def keepers_for(self, recognisers: Recognisers) -> dict[Modality, TemplateKeeper]:
        store, door = self.store, self.config.name
        return {
            modality: TemplateKeeper(modality, recognisers.of(modality), store, self.roster, door, self.loop)
            for modality in recognisers.modalities
        }

    def note_standing(self) -> None:
        """Draw the conclusions from having caught up with the site."""
        if self.uplink.caught_up:
            self.membership.note_caught_up()
        if self.uplink.is_in_step():
            self.unstored.note_in_step()

    def situation(self) -> Situation:
        return Situation(
            wall_s=self.clock.now_s(),
            guests=self.roster,
            locked_down=self.roster.locked_down,
            store_is_damaged=bool(self.store.database.damage or self.store.database.unusable),
            is_catching_up=self.membership.restored and self.config.shares_roster,
            has_unstored_order=bool(self.unstored),
            knows_the_time=self.clock.is_known,
        )

    def _note_model(self) -> None:
        recognisers = self.recognition.recognisers
        self.model.version, self.model.subjects = recognisers.version, recognisers.subjects
        self.writer.note_trained(self.model)
        self._report_lookalikes()

    def _report_lookalikes(self) -> None:
        def report(modality: Modality, key: str, other: str) -> None:
            if self.roster.guest(key) and self.roster.guest(other):
                self.event_log.event("lookalike", key, other_key=other, modality=modality)

        def report_later(modality: Modality, key: str, other: str) -> None:  # one may be found while a guest waits
            self.loop.post_later(partial(report, modality, key, other))

        for modality, keeper in self.recognition.keepers.items():
            keeper.gallery.found_lookalike.subscribe(partial(report_later, modality))


@contextmanager
def open_core(
    config: Config, recognisers: Recognisers, system: SystemTime, loop: Loop, wait_s: float
) -> Iterator[Core]:
    """Own the store and build on it. A store that cannot be used is a fault of the unit, and no error here."""
    with owning(config.state_dir, wait_s), ExitStack() as stack:
        try:
            store = stack.enter_context(Store.open_as_owner(config.state_dir, config.store_key))
            core = Core(config, store, recognisers, system, loop)
        except StoreFault as fault:
            stack.__exit__(type(fault), fault, None)  # closed as after any failure, with nothing more written
            core = Core(config, stack.enter_context(closing(Store.stand_in(fault))), recognisers, system, loop)
            core.faults.note_store_fault(fault)
        yield core
        with suppress(StoreFault):
            core.clock.save()
            core.delivery.save_mark()
