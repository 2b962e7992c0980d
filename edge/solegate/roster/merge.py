"""How two copies of a record become one, the same at every unit and in any order."""

import json
from typing import Any

from solegate.evidence import MODALITIES
from solegate.roster.guest import Guest
from solegate.roster.record import Record


def merge(ours: Record | None, theirs: Record) -> Record:
    """A tombstone always wins. Otherwise each fact's higher version does, so a new pass cannot undo a withdrawal."""
    if ours is None:
        return theirs
    if ours.erased or theirs.erased:
        return Record(ours.key, {})
    names = ours.facts.keys() | theirs.facts.keys()
    merged = Record(
        ours.key, {name: max(ours, theirs, key=lambda copy: _rank(copy, name)).fact(name) for name in names}
    )
    return merged if Guest(merged).consents_to("recognition") else without_biometrics(merged)


def without_biometrics(record: Record) -> Record:
    """Drop the enrolments but keep their versions, so that this yields to a pass that was extended elsewhere."""
    facts = {name: fact._replace(value=None) if name in MODALITIES else fact for name, fact in record.facts.items()}
    return Record(record.key, facts)


def _rank(copy: Record, name: str) -> tuple[Any, ...]:
    counter, unit, value = copy.fact(name)
    # Of one enrolment, dropped in one copy and kept in the other, the copy that knew the newer pass decides.
    known_pass = copy.fact("pass")[:2] if name in MODALITIES else ()
    # A store that was put back from a copy can give one version to two values.
    return counter, unit, known_pass, value is None, json.dumps(value, sort_keys=True)
