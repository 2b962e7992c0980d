"""Who trains the next model, and who judges it."""

import hashlib
from collections.abc import Collection, Set

HELD_OUT_SHARE = 0.2  # the usual share. These people are never trained on, so they can judge any two models.
ENOUGH_JUDGES = 24  # with fewer, only a large gain can be told from chance
MOST_HELD_OUT_SHARE = 1 / 3
MOST_JUDGES = 400  # every judge is compared with every other, and this many resolve a gain of a point or two


def is_held_out(key: str) -> bool:
    """Whether a guest is among those whom no night's model learns from. It depends on their key alone."""
    return _lot(key) < HELD_OUT_SHARE


def choose_judges(people: Collection[str], seen: Set[str]) -> list[str]:
    """Choose among the people whom no running model has seen.

    Those who are always held out come first. Where they are few, others join them, and tonight's model does without.
    """
    unseen = sorted(set(people) - seen, key=_lot)
    wanted = min(ENOUGH_JUDGES, int(MOST_HELD_OUT_SHARE * len(people)))
    return unseen[: min(max(wanted, sum(map(is_held_out, unseen))), MOST_JUDGES)]


def _lot(key: str) -> float:
    """A number from 0 to 1 that is drawn once for each guest."""
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4, person=b"held out").digest()) / 2**32
