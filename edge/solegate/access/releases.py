"""What is recorded where being let in is not yet coming in: at a turnstile, or at a door that a controller opens.

A guest is released first. They enter, and their pass is spent, only when that is confirmed.
"""

from dataclasses import dataclass
from typing import Literal

from solegate.access.check_in import Grant
from solegate.access.entries import Entrant, companions_entering, entry, for_the_till, inwards
from solegate.access.happenings import Situation
from solegate.access.outcome import Notice, Outcome
from solegate.access.passages import Hold, Note
from solegate.access.repeats import Repeats
from solegate.access.step_backs import StepBacks

WhyUnused = Literal["timeout", "refused", "withdrawn"]


@dataclass(frozen=True)
class Releases:
    door: str
    repeats: Repeats
    step_backs: StepBacks

    def begun(self, entrant: Entrant, longest_s: float) -> Outcome:
        """Tell the other doors if a visit is at stake, so that none gives it to someone else meanwhile."""
        return Outcome(notes=[Note(Hold(longest_s), entrant.guest)] if entrant.grant.spends_a_visit else [])

    def guest_entered(self, entrant: Entrant, at_s: float, situation: Situation) -> Outcome:
        """Record the entry as things stand now. A guest whose pass has ended meanwhile comes on their earlier grant."""
        if (guest := situation.guests.guest(entrant.guest)) is None:
            return self.other_entered(None, situation)
        join = situation.premises.layout.joins.get(self.door)
        if join and isinstance(grant := situation.check_in(guest, self.door), Grant):
            entrant = entrant._replace(grant=grant)
        self.repeats.note_entered(guest.key, entrant.grant, at_s)
        self.step_backs.note_passed()
        entered = Notice("entered", guest.key, {"who": "guest"} | for_the_till(entrant.grant, join))
        return Outcome(notices=[entered]).then(entry(entrant, join))

    def other_entered(self, host: str | None, situation: Situation) -> Outcome:
        """Record a companion of that guest, or with no guest someone whom an operator let in."""
        join = situation.premises.layout.joins.get(self.door)
        self.step_backs.note_passed()
        if host is None or situation.guests.guest(host) is None:
            return Outcome(
                notices=[Notice("entered", None, {"who": "other"})], notes=[Note(inwards(join))] if join else []
            )
        self.repeats.note_companions({host: 1})
        return Outcome(
            notices=[Notice("entered", host, {"who": "companion"})], notes=[companions_entering(host, 1, join)]
        )

    def unused(self, guest: str | None, people: int, why: WhyUnused, situation: Situation) -> Outcome:
        is_held = guest is not None and situation.premises.presence.holding_door(guest, situation.wall_s) == self.door
        notice = Notice("release_unused", guest, {"people": people, "cause": why})
        return Outcome(notices=[notice], notes=[Note(Hold(0), guest)] if is_held else [])
