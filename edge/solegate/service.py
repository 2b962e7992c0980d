"""The one place where the parts of a unit are wired together."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

from solegate.config import Config
from solegate.control.dispatch import Dispatcher
from solegate.control.server import SocketServer
from solegate.door.door import Door
from solegate.enrolment.enroller import Enroller
from solegate.enrolment.live import Reception
from solegate.entrance import inputs
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.matwatch import MatWatch
from solegate.errors import SolegateError
from solegate.link.topics import unit_topic
from solegate.mat.sources import open_source
from solegate.mat.stream import Source
from solegate.models.folder import check_test_cases, read_model
from solegate.protocol import commands
from solegate.protocol.messages import Reply
from solegate.recognition.recognisers import Recognisers, load_recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.roster import Roster
from solegate.runtime import systemd
from solegate.runtime.clock import Clock, SystemTime
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.housekeeping import Housekeeping
from solegate.runtime.loop import Loop
from solegate.runtime.status import status
from solegate.runtime.unit import Unit
from solegate.site.uplink import Uplink
from solegate.site.writer import RosterWriter
from solegate.store.database import StoreFault
from solegate.store.store import FILE, Store, owning

if TYPE_CHECKING:
    from solegate.entrance.scans import Flatbed

OWNER_WAIT_S = 10  # for a command line that has the store
DRAIN_S = 2  # at the end of a replay, without any progress
log = logging.getLogger("solegate")


@contextmanager
def assemble(config: Config, recognisers: Recognisers, system: SystemTime, wait_s: float) -> Iterator[Unit]:
    """A unit that owns its store, with no device and no broker yet. A store that cannot be used is a fault in it."""
    with owning(config.state_dir, wait_s), ExitStack() as stack:
        try:
            store = stack.enter_context(Store.open_as_owner(config.state_dir, config.store_key))
            unit = _wire(config, store, recognisers, system)
        except StoreFault as fault:
            stack.__exit__(type(fault), fault, None)  # closed as after any failure, with nothing more written
            unit = _wire(config, stack.enter_context(closing(Store.stand_in(fault))), recognisers, system)
            unit.faults.note_store_fault(fault)
        yield unit


def _wire(config: Config, store: Store, recognisers: Recognisers, system: SystemTime) -> Unit:
    loop, roster = Loop(), Roster(store.guests.records())
    clock = Clock(system, store.database.get("trusted_time"))
    event_log = EventLog(store, roster, clock, partial(unit_topic, config.site, config.name))
    writer = RosterWriter(config.name, store, roster, recognisers, event_log, loop)
    writer.load()
    enroller = Enroller(store, writer, event_log, config.risk, clock, loop)
    doorkeeper = Doorkeeper(config, store, writer, recognisers, event_log, clock)
    return Unit(config, loop, clock, store, recognisers, event_log, Faults(event_log), writer, enroller, doorkeeper)


@contextmanager
def stopped_unit(config: Config, first: commands.Command[Any]) -> Iterator[Callable[[commands.Command[Any]], Reply]]:
    """The same handlers, for the command line. A model is loaded only if the first command needs it."""
    recognisers = Recognisers()
    if isinstance(first, commands.Enrol | commands.Status):
        recognisers = load_recognisers(config)
    elif config.model:
        # The model only says whom it was trained on, and must not stand in the way of an erasure.
        with suppress(SolegateError):
            recognisers = Recognisers(read_model(config.model))
    with assemble(config, recognisers, SystemTime(), wait_s=0.2) as unit:
        dispatcher = Dispatcher(unit)

        def execute(command: commands.Command[Any]) -> Reply:
            replies: list[bytes] = []
            payload = command.model_dump_json().encode()
            dispatcher.receive(command.name, payload, lambda _, reply: replies.append(reply), True, time.monotonic())
            unit.loop.run(lambda: bool(replies) and unit.loop.is_idle, lambda: None, unit.faults.note_store_fault)
            return Reply.model_validate_json(replies[0])

        yield execute


def prepare_model(config: Config) -> int:
    """Only the cache of templates is written, so this needs no lock and can run beside the unit. Returns its size."""
    recognisers = load_recognisers(config)
    if config.model:
        check_test_cases(config.model)
    if not (config.state_dir / FILE).exists():
        return 0
    with closing(Store.open(config.state_dir, config.store_key)) as store:
        roster = Roster(store.guests.records())
        keepers = [TemplateKeeper(*part, store, roster, config.name) for part in recognisers.by_modality().items()]
        for keeper in keepers:
            keeper.load()
    return sum(len(keeper.gallery.keys) for keeper in keepers)


@dataclass(frozen=True)
class Hardware:
    """By default, the devices that the settings name and this machine's clock."""

    mat: Source | None = None
    scanner: "Flatbed | None" = None
    time: SystemTime = field(default_factory=SystemTime)


class Service:
    def __init__(self, config: Config, hardware: Hardware | None = None) -> None:
        """A bad model or recording is refused here, before the store is touched."""
        self._config, self._hardware = config, hardware or Hardware()
        self._source = self._hardware.mat or (open_source(config.mat) if config.mat else None)
        self._recognisers = load_recognisers(config)
        self._stop = Event()
        self._loop: Loop | None = None

    def stop(self) -> None:
        """From any thread, or a signal handler."""
        self._stop.set()
        if self._loop:
            self._loop.post(lambda: None)

    def run(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Until stopped, or to the end of a replay."""
        with assemble(self._config, self._recognisers, self._hardware.time, OWNER_WAIT_S) as unit, ExitStack() as parts:
            if (fault := unit.store.database.unusable) and self._config.replays:
                raise fault  # a replay has a person watching it, and a door has only its status
            unit.running, self._loop = True, unit.loop
            parts.callback(self._stop.set)
            parts.callback(_save_mark, unit)
            self._start(unit, parts)
            on_ready()
            systemd.notify("READY=1")
            log.info("%s is ready, with %d guests.", self._config.name, len(unit.writer.roster))
            turn = partial(unit.loop.run, tick=Housekeeping(unit), on_fault=unit.faults.note_store_fault)
            turn(lambda: self._stop.is_set() or bool(unit.mat and unit.mat.ended and unit.loop.is_idle))
            turn(partial(self._has_drained, unit, time.monotonic()))
            systemd.notify("STOPPING=1")

    def _has_drained(self, unit: Unit, since: float) -> bool:
        if self._stop.is_set() or unit.uplink is None:
            return True
        outbox, sync = unit.event_log.outbox, unit.uplink.sync
        done = unit.uplink.connected and outbox.delivered >= unit.event_log.last_seq and (sync is None or sync.settled)
        return done or time.monotonic() > max(since, outbox.progressed_at) + DRAIN_S

    def _start(self, unit: Unit, parts: ExitStack) -> None:
        config, dispatcher = self._config, Dispatcher(unit)
        if unit.recognisers.simulated and config.has_real_sensors:
            unit.faults.note("model", "The model is of simulated feet, and opens no real door. Train on real ones.")
        if config.role == "reception":
            unit.reception = Reception(unit.recognisers.by_modality().get("mat"))
        if config.mqtt:
            unit.uplink = Uplink(config, config.mqtt, unit.writer, unit.event_log, unit.faults, unit.clock, unit.loop)
        if config.door:
            unit.doorkeeper.door = parts.enter_context(Door(config.door, partial(inputs.post_door_input, unit)))
        if config.scanner:
            _start_scanner(unit, self._hardware.scanner, parts)
        if self._source:
            _start_mat(unit, self._source, parts)
        if config.wristband and not unit.reception:
            inputs.start_wristband_reader(unit, config.wristband, self._stop)
        try:
            parts.callback(SocketServer(unit, dispatcher).close)
        except OSError as error:
            unit.faults.note("socket", f"{config.socket}: {error.strerror}. Check the disk and the folder's owner.")
        if unit.uplink:
            unit.uplink.start(dispatcher.on_message, partial(status, unit), not unit.store.database.unusable)
            parts.callback(unit.uplink.close)


def _start_mat(unit: Unit, source: Source, parts: ExitStack) -> None:
    config = unit.config
    mat = unit.mat = MatWatch(source, config.geometry, config.replays, unit.loop, unit.event_log, unit.faults)
    if config.replays:
        unit.doorkeeper.now_s = lambda: mat.detector.now_s
    mat.start((unit.reception or unit.doorkeeper).on_crossing)
    parts.callback(mat.stop)


def _start_scanner(unit: Unit, flatbed: "Flatbed | None", parts: ExitStack) -> None:
    from solegate.entrance.scans import ScanJudge, Scans
    from solegate.sole.scanner import Scanner  # a unit with no scanner is spared OpenCV

    settings, model = unit.config.scanner, unit.recognisers.sole
    assert settings
    scanner = parts.enter_context(closing(flatbed or Scanner(settings)))
    unit.scans = Scans(scanner, settings.fine_dpi > settings.quick_dpi, unit.loop, unit.faults)
    unit.scans.check()
    if model:
        gallery = unit.writer.keepers["sole"].gallery
        unit.scan_judge = ScanJudge(unit.scans, model, gallery, unit.doorkeeper, unit.clock, unit.loop)


def _save_mark(unit: Unit) -> None:
    with suppress(StoreFault):
        unit.event_log.save_mark()
