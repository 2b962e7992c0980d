"""The parts that need no device. A stopped unit, which the command line opens for one command, has only these."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from solegate.access.happenings import Situation
from solegate.config import Config
from solegate.link.topics import unit_topic
from solegate.recognition.recognisers import Recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.roster import Roster
from solegate.runtime.clock import Clock, SystemTime
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.audit import Audit, RunningModel
from solegate.site.delivery import Delivery
from solegate.site.doors import KnownDoors
from solegate.site.membership import Membership
from solegate.site.peers import Peers
from solegate.site.uplink import Uplink
from solegate.site.writer import RosterWriter
from solegate.store.database import StoreFault
from solegate.store.store import Store, owning


class Core:
    def __init__(self, config: Config, store: Store, recognisers: Recognisers, system: SystemTime, loop: Loop) -> None:
        self.config, self.store, self.recognisers, self.loop = config, store, recognisers, loop
        self.roster = Roster(store.guests.records())
        self.clock = Clock(system, store.database.get("trusted_time"))
        self.event_log = EventLog(store, self.roster, self.clock)
        self.faults = Faults(self.event_log)
        self.delivery = Delivery(
            store.journal, self.event_log, self.faults, partial(unit_topic, config.site, config.name)
        )

        self.membership = Membership(store)
        self.model = RunningModel(recognisers.version, recognisers.subjects)
        self.writer = RosterWriter(config.name, store, self.roster, Audit(self.event_log, self.membership, self.model))
        self.writer.note_trained(self.model)
        self.keepers = {
            modality: TemplateKeeper(modality, recognisers.of(modality), store, self.roster, config.name, loop)
            for modality in recognisers.modalities
        }
        for keeper in self.keepers.values():
            self.writer.guest_changed.subscribe(keeper.follow)

        self.doors = KnownDoors(store.database, config.name if config.role == "door" else None)
        self.peers = Peers(config.name, config.site_cipher, self.clock, self.doors)
        shared = None if store.database.unusable else self.writer
        self.uplink = Uplink(config, shared, self.membership, self.delivery.outbox, self.peers, self.faults, loop)

    def situation(self) -> Situation:
        return Situation(
            wall_s=self.clock.now_s(),
            guests=self.roster,
            locked_down=self.writer.locked_down,
            store_is_damaged=bool(self.store.database.damage or self.store.database.unusable),
            is_catching_up=self.membership.restored and self.config.shares_roster,
        )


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
