"""The part of stride detection that runs for every frame: integration, offsets, hum, press and release."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from solegate.arrays import Counts, Floats, Mask
from solegate.kernel import ffi, lib
from solegate.kernel.integrate import MAX_CHANNELS

HISTORY_FRAMES = 800
SURVEY_FRAMES = 30  # whole cycles of both 50 and 60 Hz
_LEAD_FRAMES = 10  # a press is noticed a little after it began
_ROUGHNESS_PER_SIGMA = (12 / np.pi) ** 0.5  # the mean size of a second difference of white noise


@dataclass(frozen=True)
class Survey:
    """How each channel behaved over the last SURVEY_FRAMES. All are (mats, sensors), in counts."""

    mean: Floats
    noise: Floats  # the standard deviation of a scan
    swing: Floats  # from the lowest to the highest frame, without hum


@dataclass(frozen=True)
class Contact:
    """What one mat felt from just before it was pressed until it was released."""

    first_frame: int
    changes_n: Floats  # (frames, sensors) of force from one frame to the next; only the last HISTORY_FRAMES
    clipped: Mask  # the same shape


class Tracker:
    """The state of native/contact.c. Its public arrays are (mats, sensors), and are described in contact.h."""

    def __init__(self, per_mat: int, scans_per_frame: int, newtons_per_count: float) -> None:
        if not (0 < 2 * per_mat <= MAX_CHANNELS and 3 <= scans_per_frame <= 256):
            raise ValueError(f"cannot track {per_mat} sensors a mat at {scans_per_frame} scans a frame")
        self._per_mat, self._released_at = per_mat, [1, 1]
        self._state = state = ffi.new("sg_tracker *")
        state.channels, state.scans_per_frame, state.newtons_per_count = 2 * per_mat, scans_per_frame, newtons_per_count
        state.history_frames, state.survey_frames = HISTORY_FRAMES, SURVEY_FRAMES
        self._mats, self._frame_n_per_count = tuple(state.mats), scans_per_frame * newtons_per_count
        self._scans = self._lend("scans", np.int16, scans_per_frame)
        self._changes = self._lend("changes", np.float32, HISTORY_FRAMES)
        self._clipped = self._lend("clipped", np.bool_, HISTORY_FRAMES)
        self.offset, self.noise, self.force = map(self._lend, ("offset", "noise", "force"))
        self._slack, self._carry, self._total = map(self._lend, ("slack", "carry", "total"))
        self._roughness, self._lowest, self._highest = map(self._lend, ("roughness", "lowest", "highest"))

    def _lend(self, field: str, dtype: DTypeLike = np.float32, *rows: int) -> NDArray[Any]:
        array = np.zeros((*rows, 2, self._per_mat), dtype)
        setattr(self._state, field, ffi.cast("void *", ffi.from_buffer(array)))
        return array

    @property
    def frame(self) -> int:
        return int(self._state.frame)

    def take(self, counts: Counts) -> tuple[int, bool]:
        """Take in scans up to the end of a contact or a survey. Returns how many, and whether either has ended."""
        if counts.dtype != np.int16 or counts.shape[1:] != (2 * self._per_mat,):
            raise ValueError(f"expected int16 scans of {2 * self._per_mat} channels, not {counts.dtype} {counts.shape}")
        taken = lib.sg_track(self._state, ffi.from_buffer("int16_t[]", counts), len(counts))
        return taken, taken > 0 and (self._mats[0].released or self._mats[1].released or self._survey_is_complete())

    def survey(self) -> Survey | None:
        """The survey that the latest scan completed, if it did."""
        if not self._survey_is_complete():
            return None
        scans = len(self._scans)
        return Survey(
            mean=self._total / (SURVEY_FRAMES * scans),
            noise=self._roughness / (SURVEY_FRAMES * (scans - 2) * _ROUGHNESS_PER_SIGMA),
            swing=(self._highest - self._lowest) / self._frame_n_per_count,
        )

    def _survey_is_complete(self) -> bool:
        return not (self._state.frame % SURVEY_FRAMES or self._state.filled)

    def is_zeroed(self, mat: int) -> bool:
        return bool(self._mats[mat].learnt)

    def pressed_since(self, mat: int) -> int | None:
        return self._mats[mat].began if self._mats[mat].pressed else None

    def zero(self, mat: int, mean: Floats) -> None:
        """Take a survey's mean as the offsets of this mat, and the mat as empty."""
        self.offset[mat] = mean * self._frame_n_per_count
        self._mats[mat].learnt = SURVEY_FRAMES
        self.release(mat)

    def restart(self, channels: Mask, mean: Floats) -> None:
        """Take a survey's mean as the offsets of these channels, and their force as zero."""
        self.offset[channels], self.force[channels] = mean[channels] * self._frame_n_per_count, 0

    def offsets_differ(self, mat: int, mean: Floats) -> bool:
        return bool((abs(mean * self._frame_n_per_count - self.offset[mat]) > 4 * self.noise[mat]).any())

    def looks_empty(self, mat: int) -> bool:
        return bool(self._mats[mat].still)

    def release(self, mat: int) -> None:
        """End the contact on this mat, if there is one."""
        self.force[mat] = 0
        self._mats[mat].released |= self._mats[mat].pressed
        self._mats[mat].pressed = False

    def skip(self) -> None:
        """Scans were lost. With force restarted from zero, a mat whose load has gone is sure to look empty."""
        self._state.filled = 0
        self.force[:] = 0

    def collect(self, mat: int) -> Contact | None:
        """The contact that has just ended on this mat, once."""
        if not self._mats[mat].released:
            return None
        first, end = max(self._mats[mat].began - _LEAD_FRAMES, self._released_at[mat]), self.frame
        self._mats[mat].released, self._released_at[mat] = False, end
        rows = np.arange(max(first, end - HISTORY_FRAMES), end) % HISTORY_FRAMES
        return Contact(first, self._changes[rows, mat] - self.offset[mat], self._clipped[rows, mat])
