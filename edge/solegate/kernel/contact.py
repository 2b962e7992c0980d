"""The part of stride detection that runs for every frame: integration, offsets, hum, press and release."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, pi
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from solegate.arrays import Counts, Floats, Mask
from solegate.kernel import ffi, lib

MAX_CHANNELS = 4096  # the kernel keeps a few rows on its stack
HISTORY_FRAMES = 800
SURVEY_FRAMES = 30  # whole cycles of both 50 and 60 Hz
_LEAD_FRAMES = 10  # a press is noticed a little after it began
_ROUGHNESS_PER_SIGMA = (12 / pi) ** 0.5  # the mean size of a second difference of white noise
IGNORED_N = 1e9  # a noise that no force exceeds
# In units of a channel's noise.
_MOVING = 8  # at rest, its hum-free change spans about 2 in a survey
_JUMPED = 4


@dataclass(frozen=True, eq=False)
class Survey:
    """How each channel behaved over the last SURVEY_FRAMES. All are (mats, sensors)."""

    mean: Floats  # in counts
    noise: Floats  # the standard deviation of a scan, in counts
    moving: Mask  # more than that noise explains


@dataclass(frozen=True, eq=False)
class Contact:
    """What one mat felt from just before it was pressed until it was released, or the last HISTORY_FRAMES of that."""

    mat: int
    changes_n: Floats  # (frames, sensors) of force, from one frame to the next
    clipped: Mask  # the same shape
    noise_n: Floats  # (sensors) of such a change
    settled: bool  # ended by `zero`, with something still on the mat
    start_s: float
    frame_s: float

    @property
    def is_whole(self) -> bool:
        return len(self.changes_n) < HISTORY_FRAMES

    def time_of(self, frame: int) -> float:
        return self.start_s + frame * self.frame_s


class Tracker:
    """Tracks force and contacts on both mats, through native/contact.c.

    The C header describes the arrays. Here they are (mats, sensors).
    """

    def __init__(
        self, per_mat: int, rate_hz: int, scans_per_frame: int, newtons_per_count: float, least_noise_n: float
    ) -> None:
        if not (0 < 2 * per_mat <= MAX_CHANNELS and 3 <= scans_per_frame <= 64):
            raise ValueError(f"cannot track {per_mat} sensors a mat at {scans_per_frame} scans a frame")
        self._per_mat, self._rate_hz, self._least_noise_n = per_mat, rate_hz, least_noise_n
        # What a frame's change in force gains from each count of offset, and of noise.
        self._offset_scale = scans_per_frame * newtons_per_count
        self._noise_scale = scans_per_frame**0.5 * newtons_per_count
        self._lost_s, self._released_at, self._settled = 0.0, [1, 1], [False, False]

        self._state = state = ffi.new("sg_tracker *")
        state.channels, state.scans_per_frame, state.newtons_per_count = 2 * per_mat, scans_per_frame, newtons_per_count
        state.history_frames, state.survey_frames = HISTORY_FRAMES, SURVEY_FRAMES
        self._mats = tuple(state.mats)
        self._scans = self._lend("scans", np.int16, scans_per_frame)
        self._changes = self._lend("changes", np.float32, HISTORY_FRAMES)
        self._clipped = self._lend("clipped", np.bool_, HISTORY_FRAMES)
        self._offset, self._noise, self.force_n = map(self._lend, ("offset", "noise", "force"))
        self._slack, self._carry, self._total = map(self._lend, ("slack", "carry", "total"))
        self._roughness, self._lowest, self._highest = map(self._lend, ("roughness", "lowest", "highest"))
        self.signs: Floats = self._lend("sign")  # the caller turns those of backwards discs
        self.signs[:] = 1

    def _lend(self, field: str, dtype: DTypeLike = np.float32, *rows: int) -> NDArray[Any]:
        array = np.zeros((*rows, 2, self._per_mat), dtype)
        setattr(self._state, field, ffi.cast("void *", ffi.from_buffer(array)))
        return array

    @property
    def frame(self) -> int:
        return int(self._state.frame)

    @property
    def now_s(self) -> float:
        return self._time_of(self._state.frame, self._state.filled)

    def _time_of(self, frame: int, scans: int = 0) -> float:
        return (frame * len(self._scans) + scans) / self._rate_hz + self._lost_s

    def take(self, counts: Counts) -> Iterator[Survey | None]:
        """Take in scans, pausing to yield each survey as it ends, or None where only a contact has."""
        if counts.dtype != np.int16 or counts.shape[1:] != (2 * self._per_mat,):
            raise ValueError(f"expected int16 scans of {2 * self._per_mat} channels, not {counts.dtype} {counts.shape}")
        state, scans, taken = self._state, ffi.from_buffer("int16_t[]", np.ascontiguousarray(counts)), 0
        while taken < len(counts):
            taken += lib.sg_track(state, scans + taken * 2 * self._per_mat, len(counts) - taken)
            if not (state.frame % SURVEY_FRAMES or state.filled):
                yield self._survey()
            elif self._mats[0].released or self._mats[1].released:
                yield None

    def skip(self, lost_s: float) -> None:
        """Move the clock past lost scans. Force restarts from zero, so that a mat whose load has gone looks empty."""
        self._lost_s += lost_s + self._state.filled / self._rate_hz
        self._state.filled = 0
        self.force_n[:] = 0

    def _survey(self) -> Survey:
        scans = len(self._scans)
        noise = self._roughness / (SURVEY_FRAMES * (scans - 2) * _ROUGHNESS_PER_SIGMA)
        moving = self._highest - self._lowest > _MOVING * self._noise_n(noise)
        return Survey(self._total / (SURVEY_FRAMES * scans), noise, moving)

    def _noise_n(self, noise_counts: Floats) -> Floats:
        noise_n: Floats = np.maximum(noise_counts * self._noise_scale, self._least_noise_n)
        return noise_n

    def set_noise(self, noise_counts: Floats, ignored: Mask, survey: Survey) -> None:
        """Scale each channel's thresholds. Ignored ones keep their offsets fresh, for when they come back."""
        self._noise[:] = self._noise_n(noise_counts)
        if ignored.any():
            self.ignore(ignored)
            self._offset[ignored], self.force_n[ignored] = survey.mean[ignored] * self._offset_scale, 0

    def ignore(self, channels: Mask) -> None:
        self._noise[channels] = IGNORED_N

    def is_zeroed(self, mat: int) -> bool:
        return bool(self._mats[mat].learnt)

    @property
    def is_pressed(self) -> bool:
        return bool(self._mats[0].pressed or self._mats[1].pressed)

    def is_loaded(self, mat: int) -> bool:
        return bool(self._mats[mat].pressed and not self._mats[mat].still)

    def pressed_since_s(self, mat: int) -> float:
        """When the current contact on this mat began, or infinity if the mat is empty."""
        return self._time_of(self._mats[mat].began) if self._mats[mat].pressed else inf

    def zero(self, mat: int, survey: Survey) -> None:
        """Reset the mat's offsets from this survey and end its contact, which is discarded if the offsets jumped."""
        offset = survey.mean[mat] * self._offset_scale
        jumped = (abs(offset - self._offset[mat]) > _JUMPED * self._noise[mat]).any()
        self._offset[mat], self._mats[mat].learnt = offset, SURVEY_FRAMES
        self.release(mat)
        self._settled[mat] = self._mats[mat].released = bool(self._mats[mat].released and not jumped)

    def release(self, mat: int) -> None:
        """End the contact on this mat, if there is one."""
        self.force_n[mat] = 0
        self._mats[mat].released |= self._mats[mat].pressed
        self._mats[mat].pressed = False

    def collect(self, mat: int) -> Contact | None:
        """Return the contact that has just ended on this mat, or None. Each contact is returned only once."""
        if not self._mats[mat].released:
            return None
        end, settled = self.frame, self._settled[mat]
        first = max(self._mats[mat].began - _LEAD_FRAMES, self._released_at[mat], end - HISTORY_FRAMES)
        self._mats[mat].released, self._released_at[mat], self._settled[mat] = False, end, False
        rows = np.arange(first, end) % HISTORY_FRAMES
        changes_n, clipped = self._changes[rows, mat] - self._offset[mat], self._clipped[rows, mat]
        frame_s = len(self._scans) / self._rate_hz
        return Contact(mat, changes_n, clipped, self._noise[mat].copy(), settled, self._time_of(first), frame_s)
