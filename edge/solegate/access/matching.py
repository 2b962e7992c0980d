"""When evidence is enough. These functions keep nothing: attempts.py holds what came before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solegate.access.happenings import Attempt, Look
from solegate.access.risk import BOTH_STRIDES, FIRST_ALONE, SECOND_ALONE, Risks
from solegate.arrays import Floats, Mask
from solegate.evidence import Evidence

LEAD = 1.0  # of two guests who both pass, the better is named only if ten times as rare a match
AFTER_A_TAP = 2.0  # the next crossing is about a hundred times as likely to be the tapper's as another guest's
HALF = math.log10(2)  # what it costs in rarity to split a share of the risk two ways


@dataclass(frozen=True)
class Match:
    index: int
    ambiguous: bool = False


def first_look(evidence: Evidence, risks: Risks) -> tuple[Mask, Mask]:
    """For each guest: would one capture open the door on their claim, and would it with no claim?"""
    rarity = evidence.rarity
    identify = np.zeros(len(rarity), np.bool_)
    match = find_match(rarity, np.ones(len(rarity), np.bool_), [], risks, Attempt())
    if match and not match.ambiguous:
        identify[match.index] = True
    return rarity >= needed_for_claims(risks, 1, look=0), identify


def find_match(rarity: Floats, rivals: Mask, claimed: Sequence[int], risks: Risks, attempt: Attempt) -> Match | None:
    """The guest among `rivals` whom a capture names. `claimed` are the rows of the attempt's claims.

    The first look after a claim is the claimant's. A later one may be of the next guest in line.
    """
    guests = int(np.count_nonzero(rivals))
    if not attempt.claims:
        return _best(rarity, rivals, risks.needed_among(guests, attempt.looks))
    claimants = np.zeros_like(rivals)
    claimants[claimed] = rivals[claimed]
    match = _best(rarity, claimants, needed_for_claims(risks, len(attempt.claims), attempt.looks))
    if match or not attempt.looks:
        return match
    return _best(rarity, rivals, needed_for_claims(risks, max(guests, 1), attempt.looks))


def needed_for_claims(risks: Risks, guests: int, look: int) -> float:
    """The rarity to pass as one of so many guests. A later look leaves half of its share to the next in line."""
    return risks.needed_with_claim(look) + math.log10(guests) + (HALF if look else 0)


def two_strides(look: Look, earlier: Floats | None, risks: Risks) -> Floats:
    """The rarity of a stride together with the one before it, for the few guests for whom that can count."""
    joint = look.evidence.rarity.copy()
    if earlier is not None and look.with_earlier:
        near = np.flatnonzero(joint >= risks.needed_with_claim())
        joint[near] = look.with_earlier(earlier, near)
    return joint


def alone_or_together(alone: Floats, joint: Floats, risks: Risks) -> Floats:
    """The rarity of a later capture, alone or together with the earlier ones, each on half of the look's share.

    The earlier ones may be another person's. So they count only as much as a claim would: the new capture must
    still pass as that guest by itself.
    """
    rarity: Floats = np.maximum(alone, _if_also_alone(alone, joint, risks)) - HALF
    return rarity


def first_pair_alone(first: Floats) -> Floats:
    """The rarity of a lane's first stride, on the small part of the walk's share that it has."""
    return _on_part(first, FIRST_ALONE)


def both_pairs(second: Floats, joint: Floats, risks: Risks) -> Floats:
    """The rarity of a lane's second stride, alone or together with the first, each on its part of the walk's share.

    Only their timing says that the two are one person's. So, as in `alone_or_together`, the first counts only as
    much as a claim would.
    """
    together = _if_also_alone(second, joint, risks)
    rarity: Floats = np.maximum(_on_part(second, SECOND_ALONE), _on_part(together, BOTH_STRIDES))
    return rarity


def whole_walk(first: Look, second: Look, risks: Risks) -> Floats:
    """The best that a walk along a lane reaches in any of its looks."""
    both = both_pairs(second.evidence.rarity, two_strides(second, first.probe, risks), risks)
    rarity: Floats = np.maximum(first_pair_alone(first.evidence.rarity), both)
    return rarity


def join_independent(first: Floats, second: Floats) -> Floats:
    """Join two rarities by Fisher's method: two independent chances multiply to t or less with chance t (1 - ln t)."""
    total = first + second
    rarity: Floats = total - np.log10(1 + total * math.log(10))
    return rarity


def _if_also_alone(alone: Floats, joint: Floats, risks: Risks) -> Floats:
    return np.where(alone >= risks.needed_with_claim(), joint, np.float32(0))


def _on_part(rarity: Floats, part: float) -> Floats:
    """Lower a rarity by what it costs to have only this part of a share of the risk."""
    lowered: Floats = np.maximum(rarity + math.log10(part), 0)
    return lowered


def _best(rarity: Floats, rivals: Mask, needed: float) -> Match | None:
    passing = np.flatnonzero((rarity >= needed) & rivals)
    if not len(passing):
        return None
    best, *others = passing[np.argsort(-rarity[passing])]
    return Match(int(best), bool(others and rarity[best] - rarity[others[0]] < LEAD))
