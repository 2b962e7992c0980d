"""Splitting a large cohort, so that work on pairs of people grows only as fast as the cohort does."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

Member = TypeVar("Member")


def deal(members: Sequence[Member], hands: int) -> list[Sequence[Member]]:
    """Deal the members out like cards, so that each hand is a fair sample however they were sorted."""
    return [members[hand::hands] for hand in range(hands)]


def panels(members: Sequence[Member], most: int) -> list[Sequence[Member]]:
    """Deal the members into as few panels as will hold them, with at most so many in each."""
    return deal(members, ceil(len(members) / most))
