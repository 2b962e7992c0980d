"""From the integrated signal of a contact to the force that caused it."""

from dataclasses import dataclass, replace

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.kernel.contact import IGNORED_N, Contact
from solegate.mat.geometry import Geometry
from solegate.mat.response.polarity import Signs, read_signs
from solegate.mat.response.response import Response
from solegate.mat.stride import QUANTUM_N

# In standard deviations of the random walk that a sensor's noise adds up to over the contact.
_TOUCHED = 2.5  # pinned at both ends, it strays this far once in 250,000 times
_BEYOND_DRIFT = 10
_STANCE = 0.01  # of the peak load


@dataclass(frozen=True, eq=False)
class Reading:
    """What the discs of a mat read during a contact, free of hum."""

    contact: Contact
    raw_n: Floats  # (frames, sensors)
    pinned_n: Floats  # the same, corrected to end at zero
    walk_n: Floats  # (sensors): the standard deviation of the random walk
    signs: Signs

    def with_fallen_turned(self) -> "Reading":
        """The reading if every disc that fell is wired backwards."""
        turn = np.where(self.signs.fell, np.float32(-1), np.float32(1))
        return replace(self, raw_n=self.raw_n * turn, pinned_n=self.pinned_n * turn)


@dataclass(frozen=True, eq=False)
class Force:
    start_s: float
    force_n: Floats  # (frames, sensors), from the first touch to the last
    left_n: float  # still on the sensors when the contact ended
    lifted_n: float  # taken off them, which was there before it began
    clipped_frames: int  # of the sensor with most


def read_discs(contact: Contact, polarity: Floats, geometry: Geometry) -> Reading:
    """`polarity` is -1 for each disc that is known to be backwards, and otherwise 1."""
    walk_n = contact.noise_n * len(contact.changes_n) ** 0.5
    raw_n = _without_common_mode(contact.changes_n.cumsum(axis=0), walk_n)
    raw_n *= polarity * (contact.noise_n < IGNORED_N)  # or an ignored sensor would leak into its neighbours
    pinned_n = _pinned(raw_n, contact.clipped)
    return Reading(contact, raw_n, pinned_n, walk_n, read_signs(pinned_n, walk_n, geometry))


def recover_force(reading: Reading, response: Response) -> Force:
    contact, raw_n, scale = reading.contact, reading.raw_n, response.scale[reading.contact.mat]
    clipped_frames = contact.clipped.sum(axis=0) if contact.clipped.any() else np.zeros(len(scale), int)
    drift_n = np.where(clipped_frames, np.inf, _BEYOND_DRIFT * reading.walk_n)
    lowest_n = np.where(reading.signs.echoed, raw_n[-1], raw_n.min(axis=0))
    left_n, lifted_n = (float(each * scale @ (each > drift_n)) for each in (raw_n[-1], -lowest_n))

    undone_n, faint_n = response.undo(contact.mat, reading.pinned_n), _TOUCHED * reading.walk_n
    # A dead disc must stay at zero, whatever is added to it for its neighbours.
    touched = (undone_n.max(axis=0) > faint_n * scale) & (abs(reading.pinned_n).max(axis=0) > faint_n)
    first, end = _stance(undone_n @ touched)
    force_n = np.rint(undone_n[first:end].clip(0) * (touched / np.float32(QUANTUM_N))) * np.float32(QUANTUM_N)
    return Force(contact.time_of(first), force_n, left_n, lifted_n, int(clipped_frames.max()))


def _stance(load_n: Floats) -> tuple[int, int]:
    """The stance's start and end: from the first to the last run of three loaded frames. Hum never lasts for three."""
    loaded = load_n > _STANCE * load_n.max()
    starts = np.flatnonzero(loaded[:-2] & loaded[1:-1] & loaded[2:])
    return (int(starts[0]), int(starts[-1]) + 3) if len(starts) else (0, 0)


def _without_common_mode(force_n: Floats, walk_n: Floats) -> Floats:
    """Subtract the hum, estimated as the mean of the quieter half of the sensors. A foot leaves most of a mat alone."""
    loudness = abs(force_n.sum(axis=0)) + walk_n
    quiet = np.argsort(loudness)[: (len(loudness) + 1) // 2]
    hum_n: Floats = force_n.take(quiet, axis=1).sum(axis=1, keepdims=True) / len(quiet)
    return force_n - hum_n


def _pinned(force_n: Floats, clipped: Mask) -> Floats:
    """Correct each sensor's force so that it ends at zero, as it must after a step.

    The error is spread over the frames that clipped or, if none did, evenly as drift.
    """
    frames = len(force_n)
    share = np.arange(1, frames + 1, dtype=np.float32)[:, None] / frames
    if clipped.any():
        so_far = clipped.cumsum(axis=0, dtype=np.float32)
        share = np.where(so_far[-1] > 0, so_far / np.maximum(so_far[-1], 1), share)
    error_n: Floats = share * force_n[-1]
    return force_n - error_n
