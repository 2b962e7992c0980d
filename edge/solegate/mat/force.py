"""From the integrated signal of a contact to the force that caused it."""

from dataclasses import dataclass

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.kernel.contact import Contact
from solegate.mat.stride import QUANTUM_N

# In standard deviations of the random walk that a sensor's noise adds up to over the contact.
_TOUCHED = 2.5  # pinned at both ends, it strays this far once in 250,000 times
_BEYOND_DRIFT = 10
_STANCE = 0.01  # of the peak load


@dataclass(frozen=True, eq=False)
class Force:
    start_s: float
    force_n: Floats  # (frames, sensors), from the first touch to the last
    left_n: float  # still on the sensors when the contact ended
    lifted_n: float  # taken off them, which was there before it began
    clipped_frames: int  # of the sensor with most


def recover_force(contact: Contact) -> Force:
    walk_n = contact.noise_n * len(contact.changes_n) ** 0.5
    raw_n = _without_common_mode(contact.changes_n.cumsum(axis=0), walk_n)
    clipped_frames = contact.clipped.sum(axis=0) if contact.clipped.any() else np.zeros(len(walk_n), int)
    drift_n = np.where(clipped_frames, np.inf, _BEYOND_DRIFT * walk_n)
    left_n, lifted_n = (float(each @ (each > drift_n)) for each in (raw_n[-1], -raw_n.min(axis=0)))

    pinned_n = _pinned(raw_n, contact.clipped)
    touched = pinned_n.max(axis=0) > _TOUCHED * walk_n
    first, end = _stance(pinned_n @ touched)
    force_n = np.rint(pinned_n[first:end].clip(0) * (touched / np.float32(QUANTUM_N))) * np.float32(QUANTUM_N)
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
