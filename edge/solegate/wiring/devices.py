"""The parts of a running unit that read its sensors and drive its door."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from solegate.access.door_rules import ControllerRules, Rules, TurnstileRules
from solegate.access.gate import Gate
from solegate.access.happenings import Situation
from solegate.broadcast import Broadcast
from solegate.config import Config
from solegate.control.taps import AwaitedTaps
from solegate.door.door import Door
from solegate.door.reader import Reader
from solegate.door.readers import reader_for
from solegate.door.settings import DoorSettings
from solegate.enrolment.live import Reception
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.inputs import listen, on_controller_light, on_switch, pulse_for_exit_button, tap_at_door
from solegate.entrance.lane_judge import LaneJudge
from solegate.entrance.learner import Learner
from solegate.entrance.mat_learning import MatLearning
from solegate.entrance.mats import Mats
from solegate.entrance.outputs import Outputs
from solegate.entrance.walks import WalkJudge
from solegate.mat.detection import Detector
from solegate.mat.stream import Source
from solegate.mat.stride import Stride
from solegate.wiring.core import Core

if TYPE_CHECKING:
    from solegate.door.osdp.controller import Controller
    from solegate.entrance.scan_judge import ScanJudge
    from solegate.entrance.scans import Flatbed, Scans


@dataclass(frozen=True)
class Devices:
    """The parts that a running unit has. Only a door has a doorkeeper, and only a reception has a `reception`."""

    door_time: DoorTime = field(default_factory=DoorTime)
    door: Outputs = field(default_factory=Outputs)
    mat: Mats | None = None
    scans: "Scans | None" = None
    reception: Reception | None = None
    taps: AwaitedTaps = field(default_factory=AwaitedTaps)
    doorkeeper: Doorkeeper | None = None
    scan_judge: "ScanJudge | None" = None
    readers: dict[str, Reader] = field(default_factory=dict)  # by their section of the settings


def open_devices(core: Core, source: Source | None, flatbed: "Flatbed | None", stack: ExitStack) -> Devices:
    """Build them all. The mat is read only once it is started, and so are the serial lines."""
    config = core.config
    detectors = [Detector(config.geometry) for _ in range(config.pairs)]
    door_time = DoorTime(detectors[0] if config.replays else None)
    mat = Mats(source, detectors, door_time, core.loop, core.event_log, core.faults) if source else None
    mat_learning = [
        stack.enter_context(
            closing(MatLearning(pair, detector, core.recognition, config.risk, core.store, core.clock, core.loop))
        )
        for pair, detector in enumerate(detectors if mat else ())
    ]
    scans = _open_scanner(core, flatbed, stack)
    readers = {
        str(part): reader_for(part, each, config.osdp_keys, core.roster.is_assigned)
        for part, each in config.readers.items()
    }
    if config.role == "reception":
        reception = Reception(partial(core.recognition.recogniser, "mat"), mat is not None, scans)
        for pair in mat.pairs if mat else ():
            pair.crossed.subscribe(reception.on_crossing)
        return Devices(door_time, mat=mat, scans=scans, reception=reception, readers=readers)

    switched: Broadcast[[str]] = Broadcast()
    pins, controller = None, _open_controller(config)
    if config.door:
        pins = stack.enter_context(Door(config.door, lambda name: core.loop.post(partial(switched.send, name))))
    door, gate = Outputs(pins, list(readers.values()), controller), Gate(rules_of(core))
    situation = partial(_situation_at, core, controller) if controller else core.situation
    doorkeeper = Doorkeeper(gate, situation, door, core.store, core.event_log, core.recognition, core.books.record)
    for pair_learning in mat_learning:
        pair_learning.learn_from_guests(doorkeeper.admitted, lambda: not core.books.is_way_out)
        if config.privacy.tap_first:
            pair_learning.learn_only_from_guests()
    core.recognition.switched.subscribe(lambda: gate.change_model(rules_of(core)))
    if mat:
        learner = Learner(core.recognition, core.roster, core.store, config.risk, core.loop)
        doorkeeper.admitted.subscribe(partial(_grow_if_settled, learner, mat_learning))
        walks = WalkJudge(
            core.recognition,
            doorkeeper,
            core.clock,
            core.store.guests,
            core.event_log,
            config.name,
            core.books.premises,
            config.replays,
            gate.claims_on if config.privacy.tap_first else None,
        )
        if config.pairs > 1:
            LaneJudge(mat, walks, door_time).listen()
        else:
            mat.pairs[0].crossed.subscribe(walks.on_crossing)
    scan_judge = None
    if scans:
        from solegate.entrance.scan_judge import ScanJudge

        scan_judge = ScanJudge(scans, core.recognition, doorkeeper, door, door_time, core.clock, core.loop)
    if config.door and config.door.turnstile:
        switched.subscribe(partial(pulse_for_exit_button, door, lambda: core.books.is_way_out))
    switched.subscribe(partial(on_switch, core.event_log, door, doorkeeper, door_time, scan_judge))
    return Devices(door_time, door, mat, scans, doorkeeper=doorkeeper, scan_judge=scan_judge, readers=readers)


def start_serial_lines(core: Core, devices: Devices, stop: Event) -> None:
    """Listen to the readers and the controller until `stop` is set."""
    keeper, door_time = devices.doorkeeper, devices.door_time
    for part, reader in devices.readers.items():
        at_reception = partial(_tap_at_reception, reader, devices.taps)
        on_tap = partial(tap_at_door, keeper, door_time, part == "exit_reader") if keeper else at_reception
        listen(part, reader.read(stop), on_tap, core.faults, core.loop)
    if keeper and (controller := devices.door.controller):
        on_light = partial(on_controller_light, keeper, door_time)
        listen("controller", controller.serve(stop), on_light, core.faults, core.loop)


def rules_of(core: Core) -> Rules:
    config, times = core.config, core.config.door or DoorSettings()
    recognisers = core.recognition.recognisers
    return Rules(
        door=config.name,
        risks=config.risk,
        recognises=recognisers.modalities,
        open_s=times.open_s,
        longer_open_s=times.longer_open_s,
        keeps_strides="mat" not in recognisers.modalities if config.privacy.observe is None else config.privacy.observe,
        model_is_unfit=recognisers.simulated and config.has_real_sensors,
        is_lane=config.pairs > 1,
        has_mat=config.mat is not None,
        tap_first=config.privacy.tap_first,
        barrier=_barrier_of(config),
    )


def _barrier_of(config: Config) -> TurnstileRules | ControllerRules | None:
    if controller := config.controller:
        return ControllerRules(controller.format, controller.lights_green, has_relay=config.door is not None)
    return TurnstileRules(config.door.turnstile.wait_s) if config.door and config.door.turnstile else None


def _situation_at(core: Core, controller: "Controller") -> Situation:
    return replace(core.situation(), controller_is_away=not controller.is_polling)


def _tap_at_reception(reader: Reader, taps: AwaitedTaps, wristband: str, read_at: float) -> None:
    reader.signal("accept")
    taps.on_tap(wristband, read_at)


def _open_controller(config: Config) -> "Controller | None":
    if config.controller is None:
        return None
    from solegate.door.osdp.controller import Controller  # a unit with no OSDP is spared the library

    return Controller(config.controller, config.osdp_keys)


def _grow_if_settled(
    learner: Learner, pairs: Sequence[MatLearning], guest: str, strides: Sequence[Stride], decision: object
) -> None:
    """Let a visit join the guest's template, unless its mats seem to be off by more than they have yet corrected."""
    if not any(pair.is_unsettled(stride) for pair in pairs for stride in strides):
        learner.on_admitted(guest, strides, decision)


def _open_scanner(core: Core, flatbed: "Flatbed | None", stack: ExitStack) -> "Scans | None":
    if (settings := core.config.scanner) is None:
        return None
    from solegate.entrance.scans import Scans  # a unit with no scanner is spared OpenCV
    from solegate.sole.scanner import Scanner

    scanner = stack.enter_context(closing(flatbed or Scanner(settings)))
    scans = Scans(scanner, settings.fine_dpi > settings.quick_dpi, core.loop, core.faults)
    scans.check()
    return scans
