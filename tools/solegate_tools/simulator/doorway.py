"""One installed pair of mats with its electronics: loads in, ADC counts out."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, Protocol

import numpy as np

from solegate.arrays import Counts, Floats
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.recording import FULL_SCALE
from solegate.mat.stride import QUANTUM_N, Step, Stride
from solegate_tools.simulator.tread import Tread, place_stride, press

LEAD_IN_S, LEAD_OUT_S = 0.5, 0.4  # of rest in what `walk` and `play` return
_NOISE_COUNTS = 1.5
_DRIFT_PERIOD_S = (1800, 7200)
_FAINT_N = 1.75  # a sensor that feels less is lost in its noise
_CHUNK_SAMPLES = 1 << 16
_DEFAULT_GEOMETRY = Geometry()


class Walks(Protocol):
    def stride(self, rng: np.random.Generator, pace: float = ...) -> tuple[Tread, Tread]: ...


class Doorway:
    """A simulated pair of mats, in which every channel has its own gain, offset, hum and drift.

    Each call goes on in time where the last one ended.
    """

    def __init__(
        self,
        seed: int,
        geometry: Geometry = _DEFAULT_GEOMETRY,
        *,
        mains_hz: float = 50,
        hum_counts: float = 2,
        drift_counts: float = 0,
    ) -> None:
        self.geometry, self.rng = geometry, np.random.default_rng([seed, *b"doorway"])
        self._wander_rng = np.random.default_rng([seed, *b"wander"])
        channels = geometry.channels
        self.gain = self.rng.normal(1, 0.05, channels).astype(np.float32)
        self.offset = self.rng.normal(0, 20, channels)
        self.now_s = 0.0
        self._noise = np.full(channels, _NOISE_COUNTS, np.float32)
        self._mains_hz, self._hum = mains_hz, (hum_counts * self.rng.uniform(0.7, 1.3, channels)).astype(np.float32)
        self._drift = drift_counts * self.rng.uniform(-1, 1, channels)
        self._drift_period_s = self.rng.uniform(*_DRIFT_PERIOD_S, channels)

    def walk(self, walker: Walks, leaving: bool = False, pace: float = 1.0, overhang_mm: float = 0) -> Counts:
        """The samples of one stride, with rest before and after. `overhang_mm` moves both feet forward off the mats."""
        treads = place_stride(walker.stride(self.rng, pace), self.rng, self.geometry)
        return self.play([tread.moved(y_mm=overhang_mm) for tread in treads], leaving)

    def stride(self, walker: Walks, pace: float = 1.0) -> Stride:
        """What the detector would make of `walk`, many times sooner, because no samples are made."""
        first, second = place_stride(walker.stride(self.rng, pace), self.rng, self.geometry)
        return Stride(self._step(first, 0), self._step(second, 1), self.geometry)

    def play(self, treads: Sequence[Tread], leaving: bool = False) -> Counts:
        """The samples of any loads, with rest before and after. If `leaving`, they come from the other side."""
        force_n = press(treads, self.geometry)
        rest = round(LEAD_IN_S * FRAME_HZ), round(LEAD_OUT_S * FRAME_HZ)
        return self.sense(np.pad(force_n[:, ::-1] if leaving else force_n, (rest, (0, 0))))

    def idle(self, seconds: float) -> Counts:
        return self.sense(np.zeros((round(seconds * FRAME_HZ), self.geometry.channels), np.float32))

    def break_sensor(self, channel: int, how: Literal["dead", "stuck", "noisy"]) -> None:
        if how == "noisy":
            self._noise[channel] *= 40
            return
        self.gain[channel] = 0
        if how == "stuck":
            self._noise[channel] = self._hum[channel] = self._drift[channel] = 0

    def sense(self, force_n: Floats) -> Counts:
        """The samples for a force of (frames, channels) that begins and ends at zero."""
        loaded = np.flatnonzero(force_n.any(axis=0))
        scale = self.gain[loaded] * self.geometry.counts_per_newton_per_s * self.geometry.rate_hz
        signal = _changes_by_scan(force_n[:, loaded] * scale, self.geometry.scans_per_frame)
        counts = np.empty((len(signal), self.geometry.channels), np.int16)
        scans = max(1, _CHUNK_SAMPLES // self.geometry.channels)
        for start in range(0, len(counts), scans):
            chunk = self._background(min(scans, len(counts) - start))
            chunk[:, loaded] += signal[start : start + scans]
            counts[start : start + scans] = np.rint(chunk, out=chunk).clip(-FULL_SCALE, FULL_SCALE - 1, out=chunk)
        return counts

    def _background(self, scans: int) -> Floats:
        """Noise, hum and offsets for the next so many scans."""
        size, times_s = scans * self.geometry.channels, self.now_s + np.arange(scans) / self.geometry.rate_hz
        start = self.rng.integers(len(_white_noise()) - size)
        counts: Floats = _white_noise()[start : start + size].reshape(scans, -1) * self._noise
        counts += np.sin(2 * np.pi * self._mains_hz * times_s).astype(np.float32)[:, None] * self._hum
        drift = self._drift * np.sin(2 * np.pi * self.now_s / self._drift_period_s)
        counts += (self.offset + drift).astype(np.float32)
        self.now_s += scans / self.geometry.rate_hz
        return counts

    def _step(self, tread: Tread, mat: int) -> Step:
        force_n = tread.on_mat(mat, self.geometry) * self.gain.reshape(2, -1)[mat]
        touched = force_n.max(axis=0) > _FAINT_N
        force_n[:, touched] += self._wander_n(len(force_n), int(touched.sum()))
        force_n = force_n.clip(0) * touched
        return Step(np.rint(force_n / QUANTUM_N) * QUANTUM_N, round(tread.start_s * FRAME_HZ) / FRAME_HZ)

    def _wander_n(self, frames: int, sensors: int) -> Floats:
        """What the noise adds up to once it is integrated, and pinned to zero at the step's end."""
        geometry = self.geometry
        frame_n = _NOISE_COUNTS * geometry.scans_per_frame**0.5 / (geometry.counts_per_newton_per_s * geometry.rate_hz)
        changes_n = self._wander_rng.standard_normal((frames, sensors), np.float32) * np.float32(frame_n)
        return np.asarray((changes_n - changes_n.mean(axis=0)).cumsum(axis=0))


def _changes_by_scan(force: Floats, scans_per_frame: int) -> Floats:
    """The change in force at each scan, as a piezo disc reports it. Frames are joined by a Catmull-Rom spline."""
    powers = np.linspace(0, 1, scans_per_frame + 1)[:, None] ** np.arange(4)
    spline = powers @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(force, ((2, 2), (0, 0))), 4, axis=0)[1:]
    changes: Floats = np.diff(spline, axis=0).astype(np.float32) @ windows.transpose(0, 2, 1)
    return changes.reshape(len(force) * scans_per_frame, force.shape[1])


@cache
def _white_noise() -> Floats:
    """A fixed pool of noise that each chunk takes a random slice of. Fresh noise would take most of the time."""
    return np.random.default_rng(0).standard_normal(32 * _CHUNK_SAMPLES, np.float32)
