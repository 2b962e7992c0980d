"""What the journal and the site's log are told of people who come in."""

import math
from typing import Literal, NamedTuple

from solegate.access.check_in import Grant
from solegate.access.openings import Crossed
from solegate.access.outcome import Decision, Notice, Outcome, Spending
from solegate.access.passages import Note, Passage
from solegate.access.reasons import Reason
from solegate.roster.layout import Join

# Crossings of which the mat cannot say how many people made them.
UNCOUNTABLE = (Reason.TWO_PEOPLE, Reason.PARTIAL, Reason.STANDING, Reason.GAP, Reason.WHEELS)


class Entrant(NamedTuple):
    """A guest who is let in."""

    decision: Decision
    grant: Grant
    is_first_try: bool

    @property
    def guest(self) -> str:
        return str(self.decision.guest)


def inwards(join: Join | None, people: int = 1, unsure: int = 0) -> Passage:
    return Passage(join.leaves if join else None, join.enters if join else None, people, unsure=unsure)


def admission(entrant: Entrant, join: Join | None, has_mat: bool) -> Outcome:
    """All that follows from unlocking for a guest. With no mat to count them, their companions are taken to come."""
    decision, grant = entrant.decision, entrant.grant
    opened = Notice("door_opened", entrant.guest, {"cause": decision.reason} | for_the_till(grant, join))
    outcome = Outcome(decision, [opened], "longer" if grant.longer else "usual").then(entry(entrant, join))
    if grant.companions and not has_mat:
        return outcome.then(
            Outcome(notes=[companions_entering(entrant.guest, grant.companions, join, grant.companions)])
        )
    return outcome


def entry(entrant: Entrant, join: Join | None) -> Outcome:
    """The guest's own passage, and what it spends."""
    guest, grant, terms = entrant.guest, entrant.grant, entrant.grant.held.terms
    by_feet: Literal["first_try", "later_try"] = "first_try" if entrant.is_first_try else "later_try"
    passage = inwards(join)._replace(
        admitted="wristband" if entrant.decision.reason == Reason.WRISTBAND else by_feet,
        begins_visit=grant.begins_visit,
        takes_pass=grant.held.taken_s is None,
        ticket=terms.ticket,
        is_second_entry=grant.is_second_entry,
        resumes=grant.resumes,
    )
    notices = [Notice("second_entry", guest, {"zone": passage.enters})] if grant.is_second_entry else []
    return Outcome(notices=notices, notes=[Note(passage, guest, terms.logged_as)], spending=_spending(guest, grant))


def companions_entering(guest: str, people: int, join: Join | None, unsure: int = 0) -> Note:
    return Note(inwards(join, people, unsure)._replace(are_companions=True), guest)


def people_crossing(crossed: Crossed, flaw: Reason | None, join: Join | None) -> list[Note]:
    """Those who took an open door. A guest who had tapped is in the log already. Wheels may be a trolley."""
    notes = [companions_entering(guest, people, join) for guest, people in crossed.companions.items()]
    others = crossed.others + (0 if flaw == Reason.WHEELS else crossed.too_many)
    if join and (notes or crossed.others or crossed.too_many) and (others or flaw in UNCOUNTABLE):
        notes.append(Note(inwards(join, others, unsure=int(flaw in UNCOUNTABLE))))
    return notes


def _spending(guest: str, grant: Grant) -> Spending | None:
    """What an entry uses of a pass that counts. It starts the time even where another door has spent the visit."""
    held = grant.held
    if held.terms.serial and (held.taken_s is None or held.use.first_s == math.inf):
        return Spending(guest, held.terms.serial, visits=int(held.taken_s is None))
    return None


def for_the_till(grant: Grant, join: Join | None) -> dict[str, object]:
    held, detail = grant.held, dict[str, object]()
    if join:
        detail["zone"] = join.enters
    if held.terms.ticket:
        detail["ticket"] = held.terms.ticket
    if held.terms.visits:
        detail["visits_left"] = max(0, held.terms.visits - held.use.visits - (held.taken_s is None))
    return detail
