"""What has been used of a pass that counts its visits or its time. It is no fact of the guest."""

import math
from collections.abc import Callable
from typing import NamedTuple

from solegate.roster.guest import Guest
from solegate.roster.passes import Pass

LONGEST_VISIT_S = 25 * 3600  # from one closing time to the next, when the clocks go back


class Use(NamedTuple):
    first_s: float = math.inf
    last_s: float = -math.inf
    visits: int = 0


UNUSED = Use()
UseOf = Callable[[str, Pass], Use]  # from a guest's key and one of their passes


def never_used(_guest: str, _pass: Pass) -> Use:
    return UNUSED


def end_after_use(allowed: Pass, use: Use) -> float:
    """The latest that the pass can still hold. Its last visit may go on until closing time."""
    ends_s = [allowed.end_s]
    if allowed.lasts_s:
        ends_s.append(use.first_s + allowed.lasts_s)
    if allowed.visits and use.visits >= allowed.visits:
        ends_s.append(use.last_s + LONGEST_VISIT_S)
    return min(ends_s)


def passes_after_use(guest: Guest, use_of: UseOf) -> tuple[Pass, ...]:
    """The guest's passes, each with the end that its use has given it."""

    def ended(allowed: Pass) -> Pass:
        end_s = end_after_use(allowed, use_of(guest.key, allowed))
        return allowed._replace(until_s=end_s) if end_s < allowed.end_s else allowed

    return tuple(ended(each) if each.serial else each for each in guest.passes)


def last_pass_ends_s(guest: Guest, use_of: UseOf) -> float | None:
    """As `Guest.last_pass_ends_s`, but a pass that has been used up has ended."""
    if not any(each.serial for each in guest.passes) or guest.has_unreadable_pass or guest.has_disputed_passes:
        return guest.last_pass_ends_s
    end_s = max(each.end_s for each in passes_after_use(guest, use_of))
    return end_s if end_s < math.inf else None
