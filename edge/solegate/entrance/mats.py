"""A unit's mats, one pair or a lane's two: a thread reads their source, and the loop feeds each pair its samples."""

import time
from collections.abc import Sequence
from functools import partial
from threading import Event, Semaphore, Thread

from solegate.broadcast import Broadcast
from solegate.entrance.door_time import DoorTime
from solegate.entrance.matwatch import MatWatch
from solegate.mat.detection import Detector
from solegate.mat.sources.threaded import BACKLOG_BLOCKS
from solegate.mat.stream import Block, Gap, Source
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop

STEADY_S = 3  # of samples with no gap, after which a fault has ended
# Waking is most of what an idle unit costs, so empty mats are read seldom. The bridge holds 0.5 s, and a stride lasts
# longer than that. From its first touch on, each of the bridge's blocks is fetched as it comes.
IDLE_PERIOD_S, CROSSING_PERIOD_S = 0.2, 0.003


class Mats:
    def __init__(
        self,
        source: Source,
        detectors: Sequence[Detector],
        door_time: DoorTime,
        loop: Loop,
        event_log: EventLog,
        faults: Faults,
    ) -> None:
        self.source, self.pairs = source, [MatWatch(detector, door_time) for detector in detectors]
        self.sampled: Broadcast[[Block | Gap]] = Broadcast()  # its listeners must not block
        self.fed: Broadcast[[float]] = Broadcast()  # all that was read up to this time.monotonic() has been handed on
        self.ended = False
        self._loop, self._event_log, self._faults = loop, event_log, faults
        # A replay can wait. A device has a backlog, so that no slow moment on the loop costs a sample.
        self._room = Semaphore(1 if door_time.replay else BACKLOG_BLOCKS * len(detectors))
        self._stop = Event()
        self._gap_at: dict[str, float] = {}  # of each part that is faulty
        self._bad_sensors: dict[int, str] = {}
        self._thread = Thread(target=self._read, name="mat", daemon=True)

    @property
    def has_samples(self) -> bool:
        return any(pair.has_samples for pair in self.pairs)

    @property
    def lane_has_samples(self) -> bool | None:
        """Whether both pairs have given samples. None if there is only one."""
        return all(pair.has_samples for pair in self.pairs) if len(self.pairs) > 1 else None

    def bad_sensors(self) -> dict[int, str]:
        """What is wrong with each bad channel. The second pair's follow the first's, as in a recording."""
        return {
            number * len(pair.detector.force_n) + channel: kind
            for number, pair in enumerate(self.pairs)
            for channel, kind in pair.detector.faults().items()
        }

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._room.release()
        self._thread.join(0.1)

    def check_sensors(self) -> None:
        if (bad := self.bad_sensors()) == self._bad_sensors:
            return
        known, self._bad_sensors = self._bad_sensors, bad
        listed = ", ".join(f"{channel} ({kind})" for channel, kind in sorted(bad.items())[:12])
        cause = f"{len(bad)} bad mat sensors: {listed}. Find them with `solegate mat`, and check their wiring."
        self._faults.note("sensors", cause if bad else None)
        if new := {str(channel): kind for channel, kind in bad.items() if channel not in known}:
            self._event_log.event("sensor_fault", channels=new)

    def _read(self) -> None:
        try:
            self._room.acquire()
            for samples in self.source.read(self._stop):
                self._loop.post(partial(self._feed, samples, time.monotonic()))
                self._room.acquire()
        except Exception as error:
            self._loop.post(partial(_raise, error))
        else:
            self._loop.post(self._finish)

    def _feed(self, samples: Block | Gap, posted_at: float) -> None:
        try:
            read_at = samples.read_at if isinstance(samples, Block) else posted_at
            if isinstance(samples, Gap):
                self._note_gap(samples, read_at)
            else:
                self._note_samples(read_at)
            self.sampled.send(samples)
            self.pairs[samples.pair].feed(samples, read_at)
            is_crossing = any(pair.detector.is_crossing for pair in self.pairs)
            self.source.fetch_every(CROSSING_PERIOD_S if is_crossing else IDLE_PERIOD_S)
            self.fed.send(read_at)
        finally:
            self._room.release()

    def _note_gap(self, gap: Gap, read_at: float) -> None:
        """Report a gap as a fault: of the `lane` if it has two pairs, and of the `mat` if no pair is left."""
        others = [pair for number, pair in enumerate(self.pairs) if number != gap.pair]
        faulty = {"lane": bool(others), "mat": all(pair.is_silent(read_at) for pair in others)}
        for part in filter(faulty.get, faulty):
            self._gap_at[part] = read_at
            self._faults.note(part, gap.cause)

    def _note_samples(self, read_at: float) -> None:
        """End a fault once samples come, and have had no gap for a while. Time alone ends none."""
        for part in [part for part, gap_at in self._gap_at.items() if read_at - gap_at > STEADY_S]:
            if part == "mat" or not any(pair.is_silent(read_at) for pair in self.pairs):
                del self._gap_at[part]
                self._faults.note(part, None)

    def _finish(self) -> None:
        self.ended, read_at = True, time.monotonic()
        for pair in self.pairs:
            pair.finish(read_at)
        self.fed.send(read_at)
        self.check_sensors()


def _raise(error: Exception) -> None:
    raise error
