"""Recordings of the mat: WAV files with a channel for each sensor. A lane's second pair follows its first."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import merge
from pathlib import Path

import numpy as np

from solegate.arrays import Counts
from solegate.errors import PoorCapture, SolegateError
from solegate.mat.crossing import ADVICE, Crossing
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.lane import Lane
from solegate.mat.sound import Sound, open_sound
from solegate.mat.stream import Block, split_by_pair
from solegate.mat.stride import Stride

MAX_SECONDS = 600  # of a file that is read whole; a replay may be of any length
FULL_SCALE = 2048  # of the 12-bit ADCs
_MAX_WAV_BYTES = 2**32 - 64
_CHUNK_SCANS = 4096


def read_walks(path: Path, geometry: Geometry) -> list[list[Stride]]:
    """Read a recording's good entering strides, grouped by walk. Raises PoorCapture if there is none.

    A walk along a lane has up to two strides, and any other walk has one.
    """
    heard, detectors = _detect(path, geometry)
    crossings = [crossing for _, crossing in heard]
    walks = _along_lane(heard) if len(detectors) > 1 else [[crossing] for crossing in crossings]
    strides = [[each.stride for each in walk if each.stride and each.direction == "in"] for walk in walks]
    if any(strides):
        return list(filter(None, strides))
    if not all(detector.began_at_rest for detector in detectors):
        raise PoorCapture("no_rest", f"{path}: the mat is not at rest for the first 0.3 s. Start recording earlier.")
    if not crossings:
        raise PoorCapture("no_stride", f"{path}: nobody steps on the mat. Record a walk across it.")
    if crossings[-1].flaw == "gap":  # a file has no other gap than its end
        raise PoorCapture("cut_short", f"{path}: ends with a foot still on the mat. Record for longer.")
    if flaw := next((crossing.flaw for crossing in crossings if crossing.flaw), None):
        raise PoorCapture(flaw, f"{path}: {ADVICE[flaw][0].lower()}{ADVICE[flaw][1:]}")
    raise PoorCapture("leaving", f"{path}: the walker is leaving. Record a walk inwards.")


def read_crossings(path: Path, geometry: Geometry) -> list[Crossing]:
    """Everything that crossed the mat, good or bad, in either direction. Of a lane, this is the first pair."""
    return [crossing for pair, crossing in _detect(path, geometry)[0] if pair == 0]


def read_counts(path: Path, geometry: Geometry) -> Counts:
    """Read a whole recording as ADC counts, (scans, channels). Of a lane, this is the first pair."""
    chunks = stream_counts(path, geometry, _CHUNK_SCANS, MAX_SECONDS)
    return np.concatenate([counts[:, : geometry.channels] for counts in chunks])


def stream_counts(path: Path, geometry: Geometry, scans: int, max_s: float = np.inf) -> Iterator[Counts]:
    """Yield a recording's ADC counts, `scans` scans at a time."""
    for counts in open_recording(path, geometry, max_s).chunks(scans):
        if counts.min() < -FULL_SCALE or counts.max() >= FULL_SCALE:
            raise SolegateError(f"{path}: holds values beyond the ADCs' 12 bits. Save it without amplifying it.")
        yield counts


def open_recording(path: Path, geometry: Geometry, max_s: float = np.inf) -> Sound:
    """Open a recording, and check from its header that it fits this mat or a lane of it, and `max_s`."""
    sound = open_sound(path)
    if sound.channels not in (geometry.channels, 2 * geometry.channels):
        cure = "Use a recording of this mat, or set the geometry that it was made with."
        raise SolegateError(f"{path}: has {sound.channels} channels, but the mat has {geometry.channels}. {cure}")
    if sound.rate_hz != geometry.rate_hz:
        cure = "Save it at its original rate, or set the geometry that it was made with."
        raise SolegateError(f"{path}: is sampled at {sound.rate_hz} Hz, but the mat at {geometry.rate_hz} Hz. {cure}")
    if (seconds := sound.scans / sound.rate_hz) > max_s:
        raise SolegateError(f"{path}: lasts {seconds:.0f} s, and the limit is {max_s:.0f} s. Cut it into parts.")
    return sound


def pairs_in(path: Path, geometry: Geometry) -> int:
    """How many pairs of mats a recording is of: two for a lane."""
    return open_recording(path, geometry).channels // geometry.channels


def write_recording(path: Path, counts: Counts, geometry: Geometry) -> None:
    with recording_to(path, geometry, 2 if counts.shape[1:] == (2 * geometry.channels,) else 1) as write:
        write(counts)


@contextmanager
def recording_to(path: Path, geometry: Geometry, pairs: int = 1) -> Iterator[Callable[[Counts], None]]:
    """Yields a function that appends scans. The file is a whole recording after each call."""
    channels = pairs * geometry.channels

    def append(counts: Counts) -> None:
        if counts.dtype != np.int16 or counts.shape[1:] != (channels,):
            raise ValueError(f"expected int16 scans of {channels} channels")
        if file.tell() + counts.nbytes > _MAX_WAV_BYTES:
            raise SolegateError(f"{path}: has reached the 4 GB that a WAV file can hold. Go on in another file.")
        writer.writeframes(counts.tobytes())
        file.flush()

    with path.open("wb") as file, wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, geometry.rate_hz, 0, "NONE", ""))
        yield append


def _detect(path: Path, geometry: Geometry) -> tuple[list[tuple[int, Crossing]], list[Detector]]:
    """Each crossing with its pair, in the order in which they ended, and the detector of each pair."""
    detectors = [Detector(geometry) for _ in range(pairs_in(path, geometry))]
    found: list[list[Crossing]] = [[] for _ in detectors]
    for counts in stream_counts(path, geometry, _CHUNK_SCANS, MAX_SECONDS):
        for block in split_by_pair(Block(counts), geometry.channels):
            found[block.pair] += detectors[block.pair].feed(block)
    by_pair = [[(pair, each) for each in found[pair] + detector.finish()] for pair, detector in enumerate(detectors)]
    return list(merge(*by_pair, key=lambda heard: heard[1].ended_s)), detectors


def _along_lane(heard: list[tuple[int, Crossing]]) -> list[list[Crossing]]:
    lane = Lane()
    for pair, crossing in heard:
        lane.advance(crossing.ended_s)
        lane.add(pair, crossing)
    lane.advance()
    return [walk.crossings for walk in lane.take_finished()]
