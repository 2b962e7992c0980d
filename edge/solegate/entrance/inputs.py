"""From the door's switches and the wristband reader, each on a thread of its own, to the loop."""

import time
from functools import partial
from threading import Event, Thread
from typing import cast

from solegate.door.settings import WristbandSettings
from solegate.door.wristband import ReaderFault, read_taps
from solegate.entrance.matwatch import FAULT_LAPSES_S
from solegate.protocol.messages import EventType
from solegate.runtime.unit import Unit


def post_door_input(unit: Unit, name: str) -> None:
    def act() -> None:
        if name != "scan_button":
            unit.event_log.event(cast("EventType", name))
        elif unit.scan_judge and unit.scans and not unit.scans.busy:
            unit.scan_judge.start()

    unit.loop.post(act)


def start_wristband_reader(unit: Unit, settings: WristbandSettings, stop: Event) -> None:
    def read() -> None:
        for tap in read_taps(settings, stop):
            if isinstance(tap, ReaderFault):
                unit.loop.post(partial(unit.faults.note, "wristband", tap.cause, FAULT_LAPSES_S))
            else:
                unit.loop.post(partial(unit.doorkeeper.on_tap, tap, time.monotonic()))

    Thread(target=read, name="wristband", daemon=True).start()
