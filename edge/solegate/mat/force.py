"""From the integrated signal of a contact to the force that caused it."""

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.kernel.contact import Contact
from solegate.mat.stride import QUANTUM_N

_TOUCHED = 2.5  # a pinned random walk strays this many times its free spread once in 250,000 times
_STANCE = 0.01  # of the peak load


def recover_force(contact: Contact, noise_n: Floats) -> tuple[int, Floats]:
    """The frame of first touch, and the force from there to the last touch. `noise_n` is per sensor and frame."""
    force_n = _without_common_mode(_pinned(contact.changes_n, contact.clipped), noise_n)
    touched = force_n.max(axis=0) > _TOUCHED * len(force_n) ** 0.5 * noise_n
    force_n = np.rint(np.maximum(force_n, 0) * (touched / np.float32(QUANTUM_N))) * np.float32(QUANTUM_N)
    load_n = force_n.sum(axis=1)
    stance = np.flatnonzero(load_n >= _STANCE * load_n.max())
    return contact.first_frame + int(stance[0]), force_n[stance[0] : stance[-1] + 1]


def _pinned(changes_n: Floats, clipped: Mask) -> Floats:
    """Force is zero before and after a step. What is left over was lost in clipping, or else is even drift."""
    force_n: Floats = changes_n.cumsum(axis=0)
    frames = len(force_n)
    share = np.arange(1, frames + 1, dtype=np.float32)[:, None] / frames
    if clipped.any():
        so_far = clipped.cumsum(axis=0, dtype=np.float32)
        share = np.where(so_far[-1] > 0, so_far / np.maximum(so_far[-1], 1), share)
    force_n -= share * force_n[-1]
    return force_n


def _without_common_mode(force_n: Floats, noise_n: Floats) -> Floats:
    """A foot leaves most of a mat alone. What the quieter half of the sensors share is hum."""
    loudness = abs(force_n.sum(axis=0)) + noise_n
    quiet = np.argsort(loudness)[: (len(loudness) + 1) // 2]
    hum_n: Floats = force_n.take(quiet, axis=1).mean(axis=1, keepdims=True)
    return force_n - hum_n
