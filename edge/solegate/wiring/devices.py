"""The parts of a running unit that read its sensors and drive its door."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from solegate.access.gate import Gate, Rules
from solegate.broadcast import Broadcast
from solegate.control.taps import AwaitedTaps
from solegate.door.door import Door
from solegate.door.settings import DoorSettings
from solegate.enrolment.live import Reception
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import Actuator, Doorkeeper, NoDoor
from solegate.entrance.inputs import on_switch
from solegate.entrance.lane_judge import LaneJudge
from solegate.entrance.learner import Learner
from solegate.entrance.mat_learning import MatLearning
from solegate.entrance.mats import Mats
from solegate.entrance.walks import WalkJudge
from solegate.mat.detection import Detector
from solegate.mat.stream import Source
from solegate.mat.stride import Stride
from solegate.wiring.core import Core

if TYPE_CHECKING:
    from solegate.entrance.scan_judge import ScanJudge
    from solegate.entrance.scans import Flatbed, Scans


@dataclass(frozen=True)
class Devices:
    """The parts that a running unit has. Only a door has a doorkeeper, and only a reception has a `reception`."""

    door_time: DoorTime = field(default_factory=DoorTime)
    door: Actuator = field(default_factory=NoDoor)
    mat: Mats | None = None
    scans: "Scans | None" = None
    reception: Reception | None = None
    taps: AwaitedTaps = field(default_factory=AwaitedTaps)
    doorkeeper: Doorkeeper | None = None
    scan_judge: "ScanJudge | None" = None


def open_devices(core: Core, source: Source | None, flatbed: "Flatbed | None", stack: ExitStack) -> Devices:
    """Build them all. The mat is read only once it is started."""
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
    if config.role == "reception":
        reception = Reception(partial(core.recognition.recogniser, "mat"), mat is not None, scans)
        for pair in mat.pairs if mat else ():
            pair.crossed.subscribe(reception.on_crossing)
        return Devices(door_time, mat=mat, scans=scans, reception=reception)

    switched: Broadcast[[str]] = Broadcast()
    door: Actuator = NoDoor()
    if config.door:
        door = stack.enter_context(Door(config.door, lambda name: core.loop.post(partial(switched.send, name))))
    gate = Gate(rules_of(core))
    doorkeeper = Doorkeeper(gate, core.situation, door, core.store, core.event_log, core.recognition, core.books.record)
    for pair_learning in mat_learning:
        pair_learning.learn_from_guests(doorkeeper.admitted, lambda: not core.books.is_way_out)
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
        )
        if config.pairs > 1:
            LaneJudge(mat, walks, door_time).listen()
        else:
            mat.pairs[0].crossed.subscribe(walks.on_crossing)
    scan_judge = None
    if scans:
        from solegate.entrance.scan_judge import ScanJudge

        scan_judge = ScanJudge(scans, core.recognition, doorkeeper, door, door_time, core.clock, core.loop)
    switched.subscribe(partial(on_switch, core.event_log, door, scan_judge))
    return Devices(door_time, door, mat, scans, doorkeeper=doorkeeper, scan_judge=scan_judge)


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
    )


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
