"""Trying guests' enrolled captures against each other's templates. Safe on any thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from solegate.arrays import Floats, Mask
from solegate.recognition.correction import ImpostorTrials
from solegate.recognition.gallery import Snapshot
from solegate.recognition.lookalikes import MOST_KEPT, chance_rarity, same_person_rarity
from solegate.recognition.recognisers import Recogniser

BLOCK_PAIRS = 200_000  # that are compared at once, which bounds the memory up to 12,500 guests
IN_BLOCK = (16, 64)  # guests. With fewer, the time goes on reading the gallery again for each block.


@dataclass
class Findings:
    single: ImpostorTrials = field(default_factory=ImpostorTrials)
    joint: ImpostorTrials = field(default_factory=ImpostorTrials)  # of two strides together
    pairs: float = 0  # of guests, behind the trials
    lookalikes: list[tuple[str, str, float]] = field(default_factory=list)  # and the rarity that they usually reach

    def absorb_trials(self, other: "Findings") -> None:
        self.single.counts += other.single.counts
        self.joint.counts += other.joint.counts
        self.pairs += other.pairs


def cross_check(recogniser: Recogniser, samples: Mapping[str, bytes], gallery: Snapshot) -> Findings:
    """Try the samples of some guests of a gallery against every other guest in it."""
    findings, keys, guests = Findings(), list(samples), len(gallery.keys)
    if not keys or guests < 2:
        return findings
    rows = [row for row, key in enumerate(gallery.keys) if key in samples]
    size = int(np.clip(BLOCK_PAIRS // guests, *IN_BLOCK))
    for start in range(0, len(rows), size):
        own = rows[start : start + size]
        single, joint = recogniser.try_samples([samples[gallery.keys[row]] for row in own], gallery.templates)
        usual = single.mean(axis=1)
        usual[np.arange(len(own)), own] = np.inf
        _count(findings, single, joint, same_person=usual >= same_person_rarity(guests))
        usual[np.arange(len(own)), own] = 0
        for row, rarities in zip(own, usual, strict=True):
            near = np.flatnonzero(rarities > chance_rarity(guests))
            closest = near[np.argsort(rarities[near])[-MOST_KEPT:]]
            findings.lookalikes += [(gallery.keys[row], gallery.keys[n], float(rarities[n])) for n in closest]
    findings.pairs *= 1 - (len(rows) - 1) / (guests - 1) / 2  # two guests who were both tried are one pair
    return findings


def _count(findings: Findings, single: Floats, joint: Floats | None, same_person: Mask) -> None:
    """Count the trials between different people. One person with two records is no impostor."""
    findings.pairs += same_person.size - np.count_nonzero(same_person)
    findings.single.add(single.swapaxes(0, 1).reshape(single.shape[1], -1).compress(~same_person.ravel(), axis=1))
    if joint is not None:
        findings.joint.add(joint[~same_person])
