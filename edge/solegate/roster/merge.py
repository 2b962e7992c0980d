"""How two copies of a record become one, the same at every unit and in any order."""

import json
from typing import Any

from solegate.evidence import MODALITIES
from solegate.roster.guest import Guest
from solegate.roster.record import Fact, Record
from solegate.roster.stricter import stricter
from solegate.roster.versions import GUARDED, entries, entry_of_release_one, standing


def merge(ours: Record | None, theirs: Record) -> Record:
    """Join two copies.

    A tombstone wins, a change replaces what its author had seen, and otherwise the stricter holds.
    """
    copies = [ours, theirs] if ours else [theirs]
    if any(copy.erased for copy in copies):
        return Record(theirs.key, {})
    names = {name for copy in copies for name in copy.facts}
    guarded = {name.partition("@")[0] for name in names if "@" in name}.intersection(GUARDED)
    if guarded:
        copies = [_with_entries(copy, guarded) for copy in copies]
    facts = _higher_versions(*copies) if ours else dict(copies[0].facts)
    for name in guarded:
        facts |= _settled(facts, name)
    merged = Record(theirs.key, facts)
    guest = Guest(merged)
    return without_biometrics(merged) if guest.enrolments and not guest.consents_to("recognition") else merged


def without_biometrics(record: Record) -> Record:
    """Drop the enrolments but keep their versions, so that this yields to a pass that was extended elsewhere."""
    facts = {name: fact._replace(value=None) if name in MODALITIES else fact for name, fact in record.facts.items()}
    return Record(record.key, facts)


def _with_entries(copy: Record, names: set[str]) -> Record:
    added = {entry: fact for name in names for entry, fact in entry_of_release_one(copy, name).items()}
    return Record(copy.key, {**copy.facts, **added}) if added else copy


def _higher_versions(ours: Record, theirs: Record) -> dict[str, Fact]:
    """Take each fact's higher version. Release 0.1 merges by exactly this rule, so it accepts whatever we merge."""
    facts = {**ours.facts, **theirs.facts}
    for name in ours.facts.keys() & theirs.facts.keys():
        if ours.facts[name] != theirs.facts[name] and _rank(ours, name) > _rank(theirs, name):
            facts[name] = ours.facts[name]
    return facts


def _rank(copy: Record, name: str) -> tuple[Any, ...]:
    # Of one enrolment, dropped in one copy and kept in the other, the copy that knew the newer pass decides.
    return _fact_rank(copy.fact(name), copy.fact("pass")[:2] if name in MODALITIES else ())


def _fact_rank(fact: Fact, known_pass: tuple[Any, ...] = ()) -> tuple[Any, ...]:
    # Two runs of one unit can give one version to two values.
    return fact.counter, fact.unit, known_pass, fact.value is None, json.dumps(fact.value, sort_keys=True)


def _settled(facts: dict[str, Fact], name: str) -> dict[str, Fact]:
    """A guarded fact and its entries, with the fact at the stricter of the values that stand."""
    seen_by_release_one = facts.get(f"{name}@", Fact()).counter
    settled = {
        entry: fact._replace(value=None) if fact.counter < seen_by_release_one else fact
        for entry, fact in entries(facts, name).items()
    }
    if len(values := standing(settled, name)) > 1:
        # Every unit derives this same version. It sorts above any unit's name, and rises with each further change.
        counters = [fact.counter for fact in settled.values()]
        derived = Fact(max(counters), f"~{sum(counters):018}", stricter(name, values))
        settled[name] = max(facts[name], derived, key=_fact_rank)
    return settled
