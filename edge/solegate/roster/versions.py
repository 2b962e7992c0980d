"""Versions that record what their author had seen.

A guarded fact is written twice: under its own name, where everyone reads it, and as an entry `name@run`, where `run`
is random for each run of each unit. The author blanks every other entry that it holds, and keeps their versions. So
the blank entries are the changes that have been seen and replaced, and two entries with values were made apart.

To release 0.1 the entries are unknown facts, which it carries and merges rightly: the higher version wins, and at the
same version a blank does. Its own changes have no entry. They are given one here, `name@`, when they meet ours.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from solegate.roster.record import SITE, Fact, Record

GUARDED = (
    *("lockdown", "rules"),  # of the site
    *("pass", "wristband", "customer", "recognition", "learning", "training", "suspended", "groups"),
)
# Our counters are multiples of this, and release 0.1 adds one to the highest that it holds. So its counter tells
# its changes from ours, and says how many of ours it had seen.
STEP = 100_000
# An enrolment has no entries. A withdrawal leaps so far that it outranks every enrolment which had not seen it.
WITHDRAWAL_STEPS = 1000


class Author(NamedTuple):
    unit: str
    run: str


def changed(record: Record, author: Author, values: Mapping[str, Any]) -> Record:
    """The record with these values, in place of all that it holds for them."""
    steps = WITHDRAWAL_STEPS if "recognition" in values and not values["recognition"]["given"] else 1
    counter = STEP * (steps + max((fact.counter for fact in record.facts.values()), default=0) // STEP)
    facts = dict(record.facts)
    makes_a_guest = not facts and record.key != SITE  # whoever changes them later has seen their first facts
    for name, value in values.items():
        if name in GUARDED and not makes_a_guest:
            seen = entries(record.facts, name) | entry_of_release_one(record, name)
            facts |= {entry: fact._replace(value=None) for entry, fact in seen.items()}
            facts[f"{name}@{author.run}"] = Fact(counter, author.unit, [value])
        facts[name] = Fact(counter, author.unit, value)
    return Record(record.key, facts)


def entries(facts: Mapping[str, Fact], name: str) -> dict[str, Fact]:
    prefix = f"{name}@"
    return {entry: fact for entry, fact in facts.items() if entry.startswith(prefix)}


def entry_of_release_one(record: Record, name: str) -> dict[str, Fact]:
    """The entry for this fact's latest change, if release 0.1 made it and it has none yet."""
    fact, entry = record.fact(name), f"{name}@"
    if fact.counter % STEP and fact[:2] > record.fact(entry)[:2]:
        return {entry: fact._replace(value=[fact.value])}
    return {}


def standing(facts: Mapping[str, Fact], name: str) -> list[Any]:
    """The values of the changes that no other has replaced, lowest version first."""
    live = [(fact[:2], entry, fact.value[0]) for entry, fact in entries(facts, name).items() if fact.value]
    return [value for *_, value in sorted(live, key=lambda each: each[:2])]
