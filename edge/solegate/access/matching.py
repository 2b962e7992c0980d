"""When evidence is enough. These functions keep nothing: gate.py holds the attempt."""

import math
from dataclasses import dataclass

import numpy as np

from solegate.access.risk import Risks
from solegate.arrays import Floats, Mask
from solegate.evidence import Evidence

LEAD = 1.0  # of two guests who both pass, the better is named only if ten times as rare a match
HALF = math.log10(2)  # what it costs in rarity to split a share of the risk two ways


@dataclass(frozen=True)
class Match:
    index: int
    ambiguous: bool = False


def first_look(evidence: Evidence, risks: Risks) -> tuple[Mask, Mask]:
    """For each guest: would one capture open the door on their claim, and would it with no claim?"""
    rarity = evidence.rarity
    identify = np.zeros(len(rarity), np.bool_)
    match = find_match(rarity, risks, guests=len(rarity))
    if match and not match.ambiguous:
        identify[match.index] = True
    return rarity >= risks.needed_with_claim(), identify


def find_match(rarity: Floats, risks: Risks, guests: int, look: int = 0) -> Match | None:
    """The guest whom a look names with no claim, where `guests` hold a valid pass."""
    return _best(rarity, risks.needed_among(guests, look))


def check_claim(rarity: Floats, claimed: int | None, risks: Risks, guests: int, look: int) -> Match | None:
    """The first look is the claimant's. A later one may be of the next guest in line, who gets half of its share."""
    needed = risks.needed_with_claim(look) + HALF * (look > 0)
    if claimed is not None and rarity[claimed] >= needed:
        return Match(claimed)
    return _best(rarity, needed + math.log10(max(guests, 1))) if look else None


def with_earlier(alone: Floats, joint: Floats, risks: Risks) -> Floats:
    """A later capture counts alone or together with the earlier ones, each on half of the look's share.

    The earlier ones may be another person's. So they count only as much as a claim would: the new capture must
    still pass as that guest by itself.
    """
    together = np.where(alone >= risks.needed_with_claim(), joint, np.float32(0))
    rarity: Floats = np.maximum(alone, together) - HALF
    return rarity


def join_independent(first: Floats, second: Floats) -> Floats:
    """Fisher's method: two independent chances multiply to t or less with chance t (1 - ln t)."""
    total = first + second
    rarity: Floats = total - np.log10(1 + total * math.log(10))
    return rarity


def _best(rarity: Floats, needed: float) -> Match | None:
    passing = np.flatnonzero(rarity >= needed)
    if not len(passing):
        return None
    best, *others = passing[np.argsort(-rarity[passing])]
    return Match(int(best), bool(others and rarity[best] - rarity[others[0]] < LEAD))
