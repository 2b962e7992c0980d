"""The work of native/contact.c in numpy and scipy, as fast as we could make it. It is the kernel's peer."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from solegate.arrays import Counts, Floats
from solegate.mat.geometry import Geometry

# As in contact.c.
_HUM_TAPS = np.array([0.1381966, 0.3618034], np.float32)
_LEAK, _MEMORY_FRAMES, _STILL_FRAMES, _LEAD_FRAMES = 0.1, 200, 3, 10
_PRESSED, _MOVING, _DRIFTED, _LAGGING, _HYSTERESIS = 40, 4, 6, 0.5, 0.03
_FULL_SCALE, _HISTORY_FRAMES = 2047, 800
_LEAKING = np.array([1], np.float32), np.array([1, _LEAK - 1], np.float32)
_MOST_FRAMES = 50  # at once. More would leave the cache, and be done again after each press and release


@dataclass
class _Mat:
    channels: slice
    offset: Floats
    noise: Floats
    force: Floats
    slack: Floats
    began: int | None = None
    still: int = 0


class PlainTracker:
    def __init__(self, geometry: Geometry, rest: Counts) -> None:
        """`rest` is the empty mat, which gives the first offsets and the noise."""
        scans, channels = geometry.scans_per_frame, geometry.channels
        scale = 1 / (geometry.counts_per_newton_per_s * geometry.rate_hz)
        mean = np.arange(scans, 0, -1) / scans
        self._weights = (scale * np.array([mean, 1 - mean])).astype(np.float32)
        offset = (rest.mean(axis=0) * scans * scale).astype(np.float32)
        noise = (rest.std(axis=0) * scans**0.5 * scale).astype(np.float32)
        halves = slice(geometry.per_mat), slice(geometry.per_mat, None)
        self._mats = [_Mat(half, offset[half], noise[half], 0 * noise[half], 0 * noise[half]) for half in halves]
        self._scans, self._unframed, self._frame = scans, rest[:0], 0
        self._carry, self._recent = offset * np.float32(1 - mean.mean()), np.tile(offset, (3, 1))
        self._changes = np.zeros((_HISTORY_FRAMES, channels), np.float32)
        self.clipped, self.roughness = np.zeros((_HISTORY_FRAMES, channels), bool), np.zeros(channels, np.int64)

    def take(self, counts: Counts) -> list[Floats]:
        """Take in scans. Returns the changes of force of each contact that ended, as (frames, sensors)."""
        counts = np.concatenate([self._unframed, counts]) if len(self._unframed) else counts
        whole = len(counts) // self._scans * self._scans
        frames, self._unframed = counts[:whole].reshape(-1, self._scans, counts.shape[1]), counts[whole:]
        contacts: list[Floats] = []
        for first in range(0, len(frames), _MOST_FRAMES):
            changes = self._integrate(frames[first : first + _MOST_FRAMES])
            for mat in self._mats:
                self._follow(mat, changes[:, mat.channels], contacts)
            self._frame += len(changes)
        return contacts

    def _integrate(self, frames: Counts) -> Floats:
        """Each frame's change of force, free of hum. This also notes the noise, and what clipped."""
        rows = np.arange(self._frame, self._frame + len(frames)) % _HISTORY_FRAMES
        steps = frames[:, 1:] - frames[:, :-1]
        self.roughness += abs(steps[:, 1:] - steps[:, :-1]).sum(axis=1, dtype=np.int16).sum(axis=0)
        clips = frames.max() >= _FULL_SCALE or frames.min() <= -_FULL_SCALE
        self.clipped[rows] = clips and abs(frames).max(axis=1) >= _FULL_SCALE
        changes, carry = (self._weights @ frames.astype(np.float32)).swapaxes(0, 1)
        changes[0] += self._carry
        changes[1:] += carry[:-1]
        self._changes[rows], padded = changes, np.concatenate([self._recent, changes])
        self._carry, self._recent = carry[-1], padded[-3:]
        return np.asarray(_HUM_TAPS[0] * (padded[3:] + padded[:-3]) + _HUM_TAPS[1] * (padded[2:-1] + padded[1:-2]))

    def _follow(self, mat: _Mat, changes: Floats, contacts: list[Floats]) -> None:
        done = 0
        while done < len(changes):
            moves, frame = changes[done:] - mat.offset, self._frame + done
            if (began := mat.began) is None:
                done += _await_press(mat, moves, frame)
                continue
            done += _await_release(mat, moves, frame - began)
            if mat.began is None:
                rows = np.arange(began - _LEAD_FRAMES, self._frame + done) % _HISTORY_FRAMES
                contacts.append(self._changes[rows, mat.channels] - mat.offset)


def _await_press(mat: _Mat, moves: Floats, frame: int) -> int:
    """Follow an empty mat until it is pressed. Returns how many frames that took."""
    force = lfilter(*_LEAKING, moves, axis=0, zi=(1 - _LEAK) * mat.force[None])[0]
    pressed = (abs(force) > _PRESSED * mat.noise).any(axis=1)
    taken = len(moves)
    if pressed[first := int(pressed.argmax())]:
        taken, mat.began, mat.still, mat.slack = first + 1, frame + first, 0, 0 * mat.slack
    mat.force = force[taken - 1]
    mat.offset += force[:taken].sum(axis=0) * (_LEAK / _MEMORY_FRAMES)
    return taken


def _await_release(mat: _Mat, moves: Floats, age: int) -> int:
    """Follow a contact of this age until it ends. Returns how many frames that took."""
    force = moves.cumsum(axis=0) + mat.force
    mat.slack = np.maximum(mat.slack, _HYSTERESIS * force.max(axis=0))
    frames = age + len(moves)
    drift = _DRIFTED * (frames + frames**2 / _MEMORY_FRAMES) ** 0.5 + _LAGGING * frames
    busy = ((abs(moves) > _MOVING * mat.noise) | (force > mat.slack + drift * mat.noise)).any(axis=1)
    for taken, is_busy in enumerate(busy.tolist(), 1):
        mat.still = 0 if is_busy else mat.still + 1
        if mat.still == _STILL_FRAMES:
            mat.began, mat.force = None, 0 * mat.force
            return taken
    mat.force = force[-1]
    return len(moves)
