"""The parts that need no device. A stopped unit, which the command line opens for one command, has only these."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from solegate.access.happenings import Situation
from solegate.config import Config
from solegate.evidence import Modality
from solegate.link.topics import unit_topic
from solegate.recognition.delivered import DeliveredModels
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
from solegate.site.model_cohorts import ModelCohorts
from solegate.site.model_switch import ModelSwitch
from solegate.site.peers import Peers
from solegate.site.site_key import SiteKey
from solegate.site.unstored import Unstored
from solegate.site.uplink import Sharing, Uplink
from solegate.site.writer import RosterWriter
from solegate.store.database import StoreFault
from solegate.store.store import Store, owning
from solegate.visits.books import VisitBooks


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
        delivered = DeliveredModels(config)
        self.model = RunningModel(recognisers.version, recognisers.subjects, delivered.cohorts())
        audit = Audit(self.event_log, self.membership, self.model)
        self.writer = RosterWriter(config.name, store, self.roster, audit, self.clock, self.unstored)
        if recognisers.version not in self.model.kept:
            self.writer.note_trained(self.model)
        if store.database.get("lockdown_is_owed"):  # release 0.1 kept an order so until it had reached the site
            with store.transaction():
                self.writer.set_lockdown(True, config.name)
                store.database.set("lockdown_is_owed", False)
        self.books = VisitBooks(config.name, store, self.roster, self.event_log, self.clock, loop)
        self.writer.changed.subscribe(self.books.follow)
        keepers = {modality: self.keeper_for(recognisers, modality) for modality in recognisers.modalities}
        self.recognition = Recognition(recognisers, keepers)
        for keeper in self.recognition.keepers.values():
            keeper.fill()
            keeper.calibrator.start()
        self.writer.changed.subscribe(self.recognition.follow)
        self.model_switch = ModelSwitch(config, delivered, self.recognition, self.keeper_for, self.event_log, loop)
        self.writer.changed.subscribe(self.model_switch.follow)
        self.books.uses.changed.subscribe(self.refresh_windows)
        cohorts = ModelCohorts(self.model, self.recognition, self.model_switch, self.writer, loop)
        self.recognition.switched.subscribe(partial(loop.post, cohorts.note_switch))
        self.recognition.switched.subscribe(partial(self.faults.note, "model", None))  # no unfit one is switched to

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

    def note_standing(self) -> None:
        """Draw the conclusions from having caught up with the site."""
        if self.uplink.caught_up:
            self.membership.note_caught_up()
        if self.uplink.is_in_step():
            self.unstored.note_in_step()

    def refresh_windows(self, key: str) -> None:
        """Tell the galleries when a guest may enter, after a change that is no change to the guest."""
        self.recognition.follow(key, guest := self.roster.guest(key))
        self.model_switch.follow(key, guest)

    def situation(self) -> Situation:
        return Situation(
            wall_s=self.clock.now_s(),
            guests=self.roster,
            locked_down=self.roster.locked_down,
            store_is_damaged=bool(self.store.database.damage or self.store.database.unusable),
            is_catching_up=self.membership.restored and self.config.shares_roster,
            has_unstored_order=bool(self.unstored),
            knows_the_time=self.clock.is_known,
            cannot_read_rules=self.books.rules.now.is_unreadable,
            premises=self.books.premises(),
        )

    def keeper_for(self, recognisers: Recognisers, modality: Modality) -> TemplateKeeper:
        def report(key: str, other: str) -> None:
            if self.roster.guest(key) and self.roster.guest(other):
                self.event_log.event("lookalike", key, other_key=other, modality=modality)

        def report_later(key: str, other: str) -> None:  # one may be found while a guest waits
            if self.recognition.keepers.get(modality) is keeper:  # and not of a model that is being prepared
                self.loop.post_later(partial(report, key, other))

        recogniser = recognisers.of(modality)
        keeper = TemplateKeeper(modality, recogniser, self.store, self.roster, self.books.windows_of, self.loop)
        keeper.gallery.found_lookalike.subscribe(report_later)
        return keeper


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
            core.books.hearing.save()
