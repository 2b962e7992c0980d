"""A unit as a process: running, or opened by the command line while it is stopped."""

import json
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

from solegate.access.happenings import Quiet
from solegate.config import Config
from solegate.control.backlog import Backlog, Incoming
from solegate.control.server import SocketServer
from solegate.errors import SolegateError
from solegate.mat.sources import open_source
from solegate.mat.stream import Source
from solegate.models.folder import check_test_cases, read_model
from solegate.protocol import commands
from solegate.protocol.messages import Reply
from solegate.recognition.delivered import load_running
from solegate.recognition.recognisers import Recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.roster import Roster
from solegate.runtime import systemd
from solegate.runtime.clock import SystemTime
from solegate.runtime.housekeeping import Housekeeping
from solegate.runtime.loop import Loop
from solegate.runtime.status import StatusPublisher
from solegate.store.store import FILE, Store
from solegate.wiring.core import Core, open_core
from solegate.wiring.devices import Devices, open_devices, rules_of, start_serial_lines
from solegate.wiring.handlers import dispatcher, status_reporter
from solegate.wiring.schedule import schedule

if TYPE_CHECKING:
    from solegate.entrance.scans import Flatbed

OWNER_WAIT_S = 10  # for a command line that has the store
DRAIN_S = 2  # at the end of a replay, without any progress
log = logging.getLogger("solegate")


@dataclass(frozen=True)
class Hardware:
    """What a unit runs on. By default, the devices that the settings name and this machine's clock."""

    mat: Source | None = None
    scanner: "Flatbed | None" = None
    time: SystemTime = field(default_factory=SystemTime)


class Service:
    def __init__(self, config: Config, hardware: Hardware | None = None) -> None:
        """Load the model and open the source, so that a bad one is refused before the store is touched."""
        self._config, self._hardware = config, hardware or Hardware()
        self._source = self._hardware.mat or (open_source(config.mat) if config.mat else None)
        self._recognisers = load_running(config)
        self._stop, self._loop = Event(), Loop()

    def stop(self) -> None:
        """End `run`. Any thread may call this, and a signal handler."""
        self._stop.set()
        self._loop.post(lambda: None)

    def run(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Serve until stopped, or to the end of a replay."""
        config, loop = self._config, self._loop
        with (
            open_core(config, self._recognisers, self._hardware.time, loop, OWNER_WAIT_S) as core,
            ExitStack() as stack,
        ):
            if (fault := core.store.database.unusable) and config.replays:
                raise fault  # a replay has a person watching it, and a door has only its status
            stack.callback(self._stop.set)
            devices = open_devices(core, self._source, self._hardware.scanner, stack)
            housekeeping = self._start(core, devices, stack)
            on_ready()
            systemd.notify("READY=1")
            log.info("%s is ready, with %d guests.", config.name, len(core.roster))
            turn = partial(loop.run, tick=housekeeping, on_fault=core.faults.note_store_fault)
            turn(lambda: self._stop.is_set() or bool(devices.mat and devices.mat.ended and loop.is_idle))
            if devices.doorkeeper and not self._stop.is_set():  # after a replay, nobody else can come
                devices.doorkeeper.handle(Quiet(math.inf))
            turn(partial(self._has_drained, core, time.monotonic()))
            systemd.notify("STOPPING=1")

    def _start(self, core: Core, devices: Devices, stack: ExitStack) -> Housekeeping:
        config, backlog = self._config, Backlog(core.loop)
        backlog.due.subscribe(dispatcher(core, devices, backlog).receive)
        if rules_of(core).model_is_unfit:
            core.faults.note("model", "The model is of simulated feet, and opens no real door. Train on real ones.")
        if devices.mat:
            devices.mat.start()
            stack.callback(devices.mat.stop)
        start_serial_lines(core, devices, self._stop)
        try:
            sampled = devices.mat.sampled if devices.mat else None
            stack.callback(SocketServer(config.socket, backlog, core.loop, sampled).close)
        except OSError as error:
            core.faults.note("socket", f"{config.socket}: {error.strerror}. Check the disk and the folder's owner.")
        status = StatusPublisher(status_reporter(core, devices), core.event_log, core.uplink)
        core.uplink.commanded.subscribe(partial(backlog.add_message, core.uplink.publish))
        housekeeping = Housekeeping(list(schedule(core, devices, backlog, status)), core.faults)
        core.uplink.start()
        stack.callback(core.uplink.close)
        stack.callback(status.say_goodbye)
        return housekeeping

    def _has_drained(self, core: Core, since: float) -> bool:
        if self._stop.is_set() or self._config.mqtt is None:
            return True
        sync = core.uplink.sync
        done = core.uplink.connected and not core.delivery.waiting and (sync is None or sync.settled)
        return done or time.monotonic() > max(since, core.delivery.outbox.progressed_at) + DRAIN_S


def needs_model(command: commands.Command[Any]) -> bool:
    return isinstance(command, commands.Enrol | commands.Status)


@contextmanager
def stopped_unit(config: Config, first: commands.Command[Any]) -> Iterator[Callable[[commands.Command[Any]], Reply]]:
    """Run the unit's own handlers on its store. A model is loaded only if the first command needs it."""
    recognisers, loop = Recognisers(), Loop()
    if needs_model(first):
        recognisers = load_running(config)
    elif config.model:
        # The model only says whom it was trained on, and must not stand in the way of an erasure.
        with suppress(SolegateError):
            recognisers = Recognisers(read_model(config.model), wanted=())
    with open_core(config, recognisers, SystemTime(), loop, wait_s=0.2) as core:
        receive = dispatcher(core, None).receive

        def execute(command: commands.Command[Any]) -> Reply:
            def hear(level: str, message: bytes) -> None:
                if level == "reply":
                    replies.append(message)

            replies: list[bytes] = []
            payload = json.dumps(command.arguments()).encode()
            receive(Incoming(command.verb, payload, hear, time.monotonic(), local=True))
            loop.run(lambda: bool(replies) and loop.is_idle, lambda: None, core.faults.note_store_fault)
            return Reply.model_validate_json(replies[0])

        yield execute


def prepare_model(config: Config) -> int:
    """Build the guests' templates and count them. Only their cache is written, so this can run beside the unit."""
    recognisers = load_running(config)
    if recognisers.folder:
        check_test_cases(recognisers.folder.path)
    if not (config.state_dir / FILE).exists():
        return 0
    with closing(Store.open(config.state_dir, config.store_key, checkpoints=False)) as store:
        roster = Roster(store.guests.records())
        keepers = [
            TemplateKeeper(modality, recognisers.of(modality), store, roster, lambda _: (), Loop())
            for modality in recognisers.modalities
        ]
        for keeper in keepers:
            keeper.fill()
    return sum(len(keeper.gallery.keys) for keeper in keepers)
