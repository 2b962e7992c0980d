"""What is wrong with rules whose every value can be read: a name that names nothing, or a zone with no way in."""

import difflib
from collections.abc import Collection, Iterator

from solegate.roster.layout import Layout
from solegate.roster.roster import fold
from solegate.roster.rules import OUTSIDE, STAFF, SiteRules

MOST = {"groups": 50, "zones": 50, "doors": 100, "tickets": 200}
MOST_PERIODS = 200  # of one zone


def faults_of(rules: SiteRules) -> Iterator[str]:
    """Each fault as a sentence, with its cure."""
    if too_many := [name for name, most in MOST.items() if len(getattr(rules, name)) > most]:
        yield from (f"A site can have up to {MOST[name]} {name}." for name in too_many)
        return
    yield from _of_doors(rules)
    yield from _of_zones(rules)
    yield from _of_tickets(rules)


def unknown(noun: str, name: str, known: Collection[str]) -> str:
    """The sentence for a name that is not among those that the site's rules give."""
    meant = difflib.get_close_matches(name, known, 1) or [each for each in known if fold(each) == fold(name)]
    hint = f"Did you mean {meant[0]}?" if meant else f"The {noun}s are: {', '.join(sorted(known)) or 'none yet'}."
    return f"There is no {noun} {name!r}. {hint}"


def _of_doors(rules: SiteRules) -> Iterator[str]:
    for door, zones in rules.doors.items():
        for zone in sorted({zones.leaves, zones.enters} - {OUTSIDE, *rules.zones}):
            yield f"doors.{door}: {unknown('zone', zone, [OUTSIDE, *rules.zones])}"
        if zones.leaves == zones.enters:
            yield f"doors.{door} leaves and enters {zones.enters}. A door joins two zones."


def _of_zones(rules: SiteRules) -> Iterator[str]:
    reachable, groups = Layout(rules.doors).reachable, {STAFF, *rules.groups}
    for name, zone in rules.zones.items():
        if name.lower() == OUTSIDE:
            yield f"zones.{name}: that is the word for what lies beyond the site. Choose another name."
        elif name not in reachable:
            yield f"zones.{name} cannot be reached from {OUTSIDE}. Give it a door that enters it."
        if len(zone.closed) + sum(map(len, zone.kept_for.values())) > MOST_PERIODS:
            yield f"zones.{name} has over {MOST_PERIODS} periods. Remove the dates that have passed."
        yield from (
            f"zones.{name}.kept_for: {unknown('group', each, groups)}" for each in zone.kept_for.keys() - groups
        )


def _of_tickets(rules: SiteRules) -> Iterator[str]:
    spellings: dict[str, str] = {}
    for name, ticket in rules.tickets.items():
        if spellings.setdefault(fold(name), name) != name:
            yield f"tickets.{name} differs from {spellings[fold(name)]} only in case or spacing. Rename one."
        for zone in sorted(set(ticket.zones or ()) - rules.zones.keys()):
            yield f"tickets.{name}.zones: {unknown('zone', zone, rules.zones)}"
        if not (ticket.valid_for or ticket.lasts or ticket.visits):
            yield f'tickets.{name} never ends. Give it valid_for, lasts or visits, or say valid_for = "unlimited".'
