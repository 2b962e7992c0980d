"""The mat: a thread reads its source, and the loop turns the blocks into crossings."""

import time
from dataclasses import replace
from functools import partial
from threading import Event, Semaphore, Thread

from solegate.broadcast import Broadcast
from solegate.entrance.door_time import DoorTime
from solegate.mat.crossing import Crossing
from solegate.mat.detection import Detector
from solegate.mat.stream import Block, Gap, Source
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop

DEVICE_BACKLOG = 2400  # blocks: a minute, so that no slow moment on the loop costs a sample
FAULT_LAPSES_S = 3  # a silent source repeats its gap every second


class MatWatch:
    def __init__(
        self, source: Source, detector: Detector, door_time: DoorTime, loop: Loop, event_log: EventLog, faults: Faults
    ) -> None:
        self.source, self.detector = source, detector
        self.sampled: Broadcast[[Block | Gap]] = Broadcast()  # its listeners must not block
        self.crossed: Broadcast[[Crossing, float]] = Broadcast()  # on the door's time, and when its end was read
        self.has_samples = self.ended = False
        self._door_time, self._loop, self._event_log, self._faults = door_time, loop, event_log, faults
        self._room = Semaphore(1 if door_time.replay else DEVICE_BACKLOG)  # a replay can wait
        self._stop = Event()
        self._bad_sensors: dict[int, str] = {}
        self._thread = Thread(target=self._read, name="mat", daemon=True)

    def start(self) -> None:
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
            self.sampled.send(samples)
            if crossings := self.detector.feed(samples):
                self._hand_on(crossings, samples.read_at if isinstance(samples, Block) else time.monotonic())
        finally:
            self._room.release()

    def _finish(self) -> None:
        self.ended = True
        self._hand_on(self.detector.finish(), time.monotonic())
        self.check_sensors()

    def _hand_on(self, crossings: list[Crossing], read_at: float) -> None:
        ahead_s = self._door_time.when_read_s(read_at) - self.detector.now_s
        for each in crossings:
            self.crossed.send(replace(each, began_s=each.began_s + ahead_s, ended_s=each.ended_s + ahead_s), read_at)


def _raise(error: Exception) -> None:
    raise error
