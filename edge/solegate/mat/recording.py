"""Recordings of the mat: WAV files with a channel for each sensor."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from solegate.arrays import Counts
from solegate.errors import PoorCapture, SolegateError
from solegate.mat.crossing import ADVICE, Crossing
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block
from solegate.mat.stride import Stride
from solegate.mat.wav import Wav

MAX_SECONDS = 600  # of a file that is read whole; a replay may be as long as a WAV file can
FULL_SCALE = 2048  # of the 12-bit ADCs
_MAX_WAV_BYTES = 2**32 - 64
_CHUNK_SCANS = 4096


def read_strides(path: Path, geometry: Geometry) -> list[Stride]:
    """Read every good entering stride of a recording. Raises PoorCapture if there is none."""
    crossings, detector = _detect(path, geometry)
    if strides := [crossing.stride for crossing in crossings if crossing.stride and crossing.direction == "in"]:
        return strides
    if not detector.began_at_rest:
        raise PoorCapture("no_rest", f"{path}: the mat is not at rest for the first 0.3 s. Start recording earlier.")
    if not crossings:
        raise PoorCapture("no_stride", f"{path}: nobody steps on the mat. Record a walk across it.")
    if crossings[-1].flaw == "gap":  # a file has no other gap than its end
        raise PoorCapture("cut_short", f"{path}: ends with a foot still on the mat. Record for longer.")
    if flaw := next((crossing.flaw for crossing in crossings if crossing.flaw), None):
        raise PoorCapture(flaw, f"{path}: {ADVICE[flaw][0].lower()}{ADVICE[flaw][1:]}")
    raise PoorCapture("leaving", f"{path}: the walker is leaving. Record a walk inwards.")


def read_crossings(path: Path, geometry: Geometry) -> list[Crossing]:
    """Everything that crossed the mat, good or bad, in either direction."""
    return _detect(path, geometry)[0]


def read_counts(path: Path, geometry: Geometry) -> Counts:
    """Read a whole recording as ADC counts, (scans, channels)."""
    return np.concatenate(list(stream_counts(path, geometry, _CHUNK_SCANS, MAX_SECONDS)))


def stream_counts(path: Path, geometry: Geometry, scans: int, max_s: float = np.inf) -> Iterator[Counts]:
    """Yield a recording's ADC counts, `scans` scans at a time."""
    for counts in open_recording(path, geometry, max_s).chunks(scans):
        if counts.min() < -FULL_SCALE or counts.max() >= FULL_SCALE:
            raise SolegateError(f"{path}: holds values beyond the ADCs' 12 bits. Save it without amplifying it.")
        yield counts


def open_recording(path: Path, geometry: Geometry, max_s: float = np.inf) -> Wav:
    """Open a recording, and check from its header that it fits this mat and lasts no longer than `max_s`."""
    wav = Wav.open(path)
    if wav.channels != geometry.channels:
        cure = "Use a recording of this mat, or set the geometry that it was made with."
        raise SolegateError(f"{path}: has {wav.channels} channels, but the mat has {geometry.channels}. {cure}")
    if wav.rate_hz != geometry.rate_hz:
        cure = "Save it at its original rate, or set the geometry that it was made with."
        raise SolegateError(f"{path}: is sampled at {wav.rate_hz} Hz, but the mat at {geometry.rate_hz} Hz. {cure}")
    if (seconds := wav.scans / wav.rate_hz) > max_s:
        raise SolegateError(f"{path}: lasts {seconds:.0f} s, and the limit is {max_s:.0f} s. Cut it into parts.")
    return wav


def write_recording(path: Path, counts: Counts, geometry: Geometry) -> None:
    with recording_to(path, geometry) as write:
        write(counts)


@contextmanager
def recording_to(path: Path, geometry: Geometry) -> Iterator[Callable[[Counts], None]]:
    """Yields a function that appends scans. The file is a whole recording after each call."""

    def append(counts: Counts) -> None:
        if counts.dtype != np.int16 or counts.shape[1:] != (geometry.channels,):
            raise ValueError(f"expected int16 scans of {geometry.channels} channels")
        if file.tell() + counts.nbytes > _MAX_WAV_BYTES:
            raise SolegateError(f"{path}: has reached the 4 GB that a WAV file can hold. Go on in another file.")
        writer.writeframes(counts.tobytes())
        file.flush()

    with path.open("wb") as file, wave.open(file, "wb") as writer:
        writer.setparams((geometry.channels, 2, geometry.rate_hz, 0, "NONE", ""))
        yield append


def _detect(path: Path, geometry: Geometry) -> tuple[list[Crossing], Detector]:
    detector = Detector(geometry)
    chunks = stream_counts(path, geometry, _CHUNK_SCANS, MAX_SECONDS)
    return [crossing for counts in chunks for crossing in detector.feed(Block(counts))] + detector.finish(), detector
