"""Comparing one capture with a gallery, in the form that the gate takes."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from solegate.access.happenings import Look
from solegate.arrays import Floats, Indices, Mask
from solegate.evidence import Evidence
from solegate.models.mat import MatModel
from solegate.recognition.gallery import Gallery, Snapshot

if TYPE_CHECKING:
    from solegate.models.sole import Probe, SoleModel


def look_at_stride(model: MatModel, probe: Floats, gallery: Gallery, now_s: float) -> Look:
    templates = gallery.templates

    def with_earlier(earlier: Floats, rows: Indices) -> Floats:
        return model.compare([earlier, probe], templates[rows]).rarity

    return Look(gallery.keys, gallery.valid(now_s), model.compare([probe], templates), probe, with_earlier)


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
