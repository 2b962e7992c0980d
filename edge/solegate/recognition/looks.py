"""Comparing one capture with a gallery, in the form that the gate takes."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from solegate.access.happenings import Look
from solegate.arrays import Floats, Indices, Mask
from solegate.evidence import Evidence
from solegate.models.mat import MatModel
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.gallery import Snapshot

if TYPE_CHECKING:
    from solegate.models.sole import Probe, SoleModel


def look_at_stride(model: MatModel, probe: Floats, gallery: CalibratedGallery, now_s: float) -> Look:
    templates = gallery.templates

    def with_earlier(earlier: Floats, rows: Indices) -> Floats:
        return gallery.correct(model.compare([earlier, probe], templates[rows]).rarity, now_s, captures=2, rows=rows)

    found = model.compare([probe], templates)
    evidence = Evidence(found.score, gallery.correct(found.rarity, now_s))
    return Look(gallery.keys, gallery.valid(now_s), evidence, probe, with_earlier)


def look_at_scan(found: Evidence, keys: Sequence[str], gallery: CalibratedGallery, now_s: float) -> Look:
    """The look for a scan that was compared with a snapshot's guests. One who has gone since matches nothing."""
    rows, rarity = gallery.rows_of(keys), np.zeros_like(found.rarity)
    rarity[rows >= 0] = gallery.correct(found.rarity[rows >= 0], now_s, rows=rows[rows >= 0])
    return Look(keys, gallery.valid_among(keys, now_s), Evidence(found.score, rarity))


def search_soles(
    model: "SoleModel", probe: "Probe", guests: Snapshot, valid: Mask, claims: Collection[str]
) -> Evidence:
    """Compare a scan with the guests who claim, or else search for it. Safe on any thread.

    A search keeps only a few finalists. So those with no valid pass are searched apart, and crowd nobody out.
    """
    claimed = [np.array([row]) for row, key in enumerate(guests.keys) if key in claims]
    evidence = Evidence(np.zeros(len(valid), np.float32), np.zeros(len(valid), np.float32))
    for rows in claimed or (np.flatnonzero(valid), np.flatnonzero(~valid)):
        if len(rows):
            found = model.search(probe, list(guests.templates[rows]))
            evidence.score[rows], evidence.rarity[rows] = found.score, found.rarity
    return evidence
