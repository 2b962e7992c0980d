"""The door's switches, its readers and its controller, and the light that shows a fault."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, TypeVar, cast

from solegate.access.happenings import ControllerAnswer, Passed, Quiet, Tap
from solegate.door.door import PASSED
from solegate.door.reader import Health
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.outputs import Outputs
from solegate.protocol.messages import EventType
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop

if TYPE_CHECKING:
    from solegate.entrance.scan_judge import ScanJudge

T = TypeVar("T")
_DISABLING = ("store", "model", "mat", "door", "controller")  # faults that a guest at the door should be shown


def on_switch(
    event_log: EventLog,
    door: Outputs,
    doorkeeper: Doorkeeper,
    door_time: DoorTime,
    scan_judge: "ScanJudge | None",
    name: str,
) -> None:
    if name == PASSED:
        doorkeeper.handle(Passed(door_time.now_s()))
        doorkeeper.handle(Quiet(door_time.now_s()))  # the next in the queue does not wait for the loop's tick
    elif name != "scan_button":
        event_log.event(cast("EventType", name))
    elif scan_judge and scan_judge.has_model and not scan_judge.is_busy and scan_judge.start():
        door.signal("deny")


def pulse_for_exit_button(turnstile: Outputs, is_way_out: Callable[[], bool], name: str) -> None:
    """Release a turnstile that is a way out. At an entrance, the pulse would let someone in."""
    if name == "exit_button" and is_way_out():
        turnstile.pulse(1)


def tap_at_door(doorkeeper: Doorkeeper, door_time: DoorTime, is_exit: bool, wristband: str, read_at: float) -> None:
    tap = Tap(door_time.when_read_s(read_at), wristband, time.monotonic() - read_at, is_exit)
    doorkeeper.handle(tap, "wristband", read_at)


def on_controller_light(doorkeeper: Doorkeeper, door_time: DoorTime, light: str, read_at: float) -> None:
    doorkeeper.handle(ControllerAnswer(door_time.when_read_s(read_at), opens=light == "green"))


def listen(
    part: str, news: Iterator[T | Health], on_news: Callable[[T, float], object], faults: Faults, loop: Loop
) -> None:
    """Read a device on a thread of its own. The loop gets its faults, and all else with the time of reading."""

    def read() -> None:
        for each in news:
            if isinstance(each, Health):
                loop.post(partial(faults.note, part, each.fault))
            else:
                loop.post(partial(on_news, each, time.monotonic()))

    Thread(target=read, name=part, daemon=True).start()


class FaultLight:
    def __init__(self, door: Outputs, faults: Faults) -> None:
        self._door, self._faults, self._is_lit = door, faults, False

    def refresh(self) -> None:
        self._faults.note("door", self._door.fault)
        if (faulty := any(part in self._faults for part in _DISABLING)) != self._is_lit:
            self._is_lit = faulty
            self._door.signal("fault" if faulty else "idle")
