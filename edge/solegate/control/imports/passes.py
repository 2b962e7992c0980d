"""How a file's passes join those that a guest has.

An imported pass has a hash of its terms as its id. So the id tells which row gave it, and whether the desk has changed
it since. An import withdraws only passes that are still as an import gave them.
"""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from solegate.control.imports.tickets import is_imported_ticket
from solegate.control.passes import Passes
from solegate.protocol.arguments import NamedPass
from solegate.roster.durations import write_duration
from solegate.roster.passes import Pass


class Joined(NamedTuple):
    passes: Passes
    keeps_other: bool  # the guest has a pass from the desk that is not as the file says


def as_imported(terms: Pass) -> Pass:
    """The pass under the id that an import gives it. A ticket's was given when its row was read."""
    if is_imported_ticket(terms):
        return terms
    said: tuple[object, ...] = (terms.from_s, terms.until_s, terms.doors, terms.companions, terms.longer)
    if terms.needs_rules or terms.ticket:  # from the desk
        said = terms[1:]
    return terms._replace(id=f"import-{hashlib.blake2b(repr(said).encode(), digest_size=4).hexdigest()}")


def join(held: Passes, listed: Sequence[Pass], now_s: float, add: bool) -> Joined:
    """Add the listed passes that the guest lacks and, unless `add`, withdraw imported ones that are not listed."""
    wanted = {each.id: each for each in map(as_imported, listed)}
    running = [each for each in held if now_s < each.end_s]
    withdrawn = [each for each in running if not add and each.id not in wanted and each == as_imported(each)]
    had = {each.id for each in held} | {as_imported(each).id for each in held}
    new = [each for each in wanted.values() if each.id not in had]
    # One that the desk has ended stays while its row does, or the next import would give it again.
    kept = [each for each in held if each.id in wanted or (each in running and each not in withdrawn)]
    keeps_other = any(each != (same := as_imported(each)) and same.id not in wanted for each in kept)
    if not new and not withdrawn:
        return Joined(held, keeps_other)
    passes = (*kept, *new)
    if withdrawn and all(each.end_s <= now_s for each in passes):  # biometrics lapse from the last pass's end
        passes += (Pass("import-ended", until_s=float(int(now_s)), doors=withdrawn[0].doors),)
    return Joined(passes, keeps_other)


def as_argument(given: Pass) -> NamedPass:
    return NamedPass(
        id=given.id,
        valid_from=None if given.from_s is None else datetime.fromtimestamp(given.from_s, UTC),
        valid_until=None if given.until_s is None else datetime.fromtimestamp(given.until_s, UTC),
        doors=None if given.doors is None else list(given.doors),
        companions=given.companions,
        longer=given.longer,
        ticket=given.ticket,
        zones=given.zones,
        hours=given.hours,
        lasts=write_duration(given.lasts_s) if given.lasts_s else None,
        visits=given.visits,
        stay=write_duration(given.stay_s) if given.stay_s else None,
    )
