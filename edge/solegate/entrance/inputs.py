"""The door's switches and the wristband reader, and the light that shows a fault."""

import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread
from typing import TYPE_CHECKING, cast

from solegate.access.happenings import Tap
from solegate.config import Reader
from solegate.door.settings import WristbandSettings
from solegate.door.wristband import ReaderFault, read_taps
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import Actuator, Doorkeeper
from solegate.entrance.mats import FAULT_LAPSES_S
from solegate.protocol.messages import EventType
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop

if TYPE_CHECKING:
    from solegate.entrance.scan_judge import ScanJudge

_DISABLING = ("store", "model", "mat", "door")  # faults that a guest at the door should be shown


def on_switch(event_log: EventLog, door: Actuator, scan_judge: "ScanJudge | None", name: str) -> None:
    if name != "scan_button":
        event_log.event(cast("EventType", name))
    elif scan_judge and scan_judge.has_model and not scan_judge.is_busy and scan_judge.start():
        door.signal("deny")


def tap_at_door(doorkeeper: Doorkeeper, door_time: DoorTime, part: Reader, wristband: str, read_at: float) -> None:
    tap = Tap(door_time.when_read_s(read_at), wristband, time.monotonic() - read_at, part == "exit_reader")
    doorkeeper.handle(tap, "wristband", read_at)


def start_wristband_reader(
    part: Reader,
    settings: WristbandSettings,
    on_tap: Callable[[str, float], object],
    faults: Faults,
    loop: Loop,
    stop: Event,
) -> None:
    def read() -> None:
        for tap in read_taps(settings, stop):
            if isinstance(tap, ReaderFault):
                loop.post(partial(faults.note, part, tap.cause, FAULT_LAPSES_S))
            else:
                loop.post(partial(on_tap, tap, time.monotonic()))

    Thread(target=read, name=part, daemon=True).start()


class FaultLight:
    def __init__(self, door: Actuator, faults: Faults) -> None:
        self._door, self._faults, self._is_lit = door, faults, False

    def refresh(self) -> None:
        self._faults.note("door", self._door.fault)
        if (faulty := any(part in self._faults for part in _DISABLING)) != self._is_lit:
            self._is_lit = faulty
            self._door.signal("fault" if faulty else "idle")
