"""The mat: a thread reads its source, and the loop turns the blocks into crossings."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event, Semaphore, Thread

from solegate.mat.crossing import Crossing
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block, Gap, Source
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop

DEVICE_BACKLOG = 2400  # blocks: a minute, so that no slow moment on the loop costs a sample
STALE_S = 2  # after this the walker is no longer at the door, and someone else may be
FAULT_LAPSES_S = 3  # a silent source repeats its gap every second


class MatWatch:
    def __init__(
        self, source: Source, geometry: Geometry, replays: bool, loop: Loop, event_log: EventLog, faults: Faults
    ) -> None:
        self.source, self.detector = source, Detector(geometry)
        self.listeners: list[Callable[[Block | Gap], None]] = []  # of every block; they must not block
        self.has_samples = self.ended = False
        self._replays, self._loop, self._event_log, self._faults = replays, loop, event_log, faults
        self._room = Semaphore(1 if replays else DEVICE_BACKLOG)  # a replay can wait
        self._stop = Event()
        self._bad_sensors: dict[int, str] = {}

    def start(self, on_crossing: Callable[[Crossing, float], None]) -> None:
        self._on_crossing = on_crossing
        self._thread = Thread(target=self._read, name="mat", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._room.release()
        self._thread.join(0.1)

    def check_sensors(self) -> None:
        if (bad := self.detector.faults()) == self._bad_sensors:
            return
        known, self._bad_sensors = self._bad_sensors, dict(bad)
        listed = ", ".join(f"{channel} ({kind})" for channel, kind in sorted(bad.items())[:12])
        cause = f"{len(bad)} bad mat sensors: {listed}. Find them with `solegate mat`, and check their wiring."
        self._faults.note("sensors", cause if bad else None)
        if new := {str(channel): kind for channel, kind in bad.items() if channel not in known}:
            self._event_log.event("sensor_fault", channels=new)

    def _read(self) -> None:
        try:
            self._room.acquire()
            for samples in self.source.read(self._stop):
                self._loop.post(partial(self._feed, samples))
                self._room.acquire()
        except Exception as error:
            self._loop.post(partial(_raise, error))
        else:
            self._loop.post(self._finish)

    def _feed(self, samples: Block | Gap) -> None:
        try:
            if isinstance(samples, Gap):
                self._faults.note("mat", samples.cause, FAULT_LAPSES_S)
            else:
                self.has_samples = True
            for listener in tuple(self.listeners):
                listener(samples)
            if crossings := self.detector.feed(samples):
                self._hand_on(crossings, samples.read_at if isinstance(samples, Block) else time.monotonic())
        finally:
            self._room.release()

    def _finish(self) -> None:
        self.ended = True
        self._hand_on(self.detector.finish(), time.monotonic())
        self.check_sensors()

    def _hand_on(self, crossings: list[Crossing], read_at: float) -> None:
        for crossing in crossings:
            stale = not self._replays and time.monotonic() - read_at > STALE_S
            self._on_crossing(replace(crossing, stride=None, flaw="stale") if stale else crossing, read_at)


def _raise(error: Exception) -> None:
    raise error
