"""Who waits at a turnstile, and when it is released for the next of them.

It is released for one person at a time. Many turnstiles ignore a pulse while they are released, and those that count
pulses would let as many strangers in if a party walked away.
"""

import math
from dataclasses import dataclass

from solegate.access.entries import Entrant, inwards
from solegate.access.happenings import Situation
from solegate.access.outcome import Notice, Outcome
from solegate.access.passages import Note
from solegate.access.releases import Releases, WhyUnused

TURN_S = 2  # a turn that began just before the turnstile locked again is reported this much later
AGAIN_S = 4  # a guest who is let in again this near the end of their release gets another
IDLE_S = 3  # a guest who has not used their release by then may have walked away
PATIENCE_S = 20  # whoever has waited this long for a release, since the last of their party passed, has gone


@dataclass(eq=False)
class _Place:
    guest: str | None  # whose party it is of. None if an operator gave it.
    since_s: float
    entrant: Entrant | None = None  # if it is the guest's own
    is_in_doubt: bool = False  # its guest may have walked away


class Turnstile:
    def __init__(self, releases: Releases, wait_s: float) -> None:
        self._releases, self._wait_s = releases, wait_s + TURN_S
        self._places: list[_Place] = []
        self._released_for: _Place | None = None
        self._released_s = -math.inf

    def admit(self, entrant: Entrant, now_s: float, situation: Situation) -> Outcome:
        """Give a guest and their companions a place each. Those that they still have count towards that."""
        guest = entrant.guest
        self._doubt_idle_guest(now_s)
        party = [place for place in self._places if place.guest == guest]
        companions = sum(place.entrant is None for place in party)
        for place in party:
            place.since_s, place.is_in_doubt = now_s, False
        if len(party) == companions:
            self._places.append(_Place(guest, now_s, entrant))
        self._places += [_Place(guest, now_s) for _ in range(entrant.grant.companions - companions)]
        opened = Outcome(entrant.decision, [Notice("door_opened", guest, {"cause": entrant.decision.reason})])
        held = self._releases.begun(entrant, PATIENCE_S + self._wait_s)
        return opened.then(held).then(self.move_on(now_s, situation))

    def open(self, people: int, now_s: float, situation: Situation) -> Outcome:
        self._doubt_idle_guest(now_s)
        self._places += [_Place(None, now_s) for _ in range(people)]
        return self.move_on(now_s, situation)

    def on_passage(self, at_s: float, situation: Situation) -> Outcome:
        """Record who passed. The next release is left to `move_on`, whose situation will count this person."""
        if self._released_for is None:
            join = situation.premises.layout.joins.get(self._releases.door)
            return Outcome(
                notices=[Notice("unreleased_passage")], notes=[Note(inwards(join, unsure=1))] if join else []
            )
        self._places.remove(passed := self._foremost())
        self._released_for = None
        for place in self._places:
            if place.guest == passed.guest or place.is_in_doubt:  # who may be here after all, and the last to pass
                place.since_s = at_s
        if passed.entrant:
            return self._releases.guest_entered(passed.entrant, at_s, situation)
        return self._releases.other_entered(passed.guest, situation)

    def move_on(self, now_s: float, situation: Situation) -> Outcome:
        """End a release that has lapsed, and release for the next person who may still come in."""
        outcome = Outcome()
        if lapsed := self._released_for:
            if now_s < (until_s := self._released_s + self._wait_s):
                return outcome
            self._released_for = None
            if lapsed.since_s < until_s - AGAIN_S:
                outcome = self._drop_party(lapsed, "timeout", situation)
        while self._places:
            place = self._foremost()
            if why := self._why_not(place, now_s, situation):
                outcome = outcome.then(self._drop_party(place, why, situation))
            else:
                self._released_for, self._released_s = place, now_s
                return outcome.then(Outcome(pulses=1))
        return outcome

    def forget(self) -> None:
        self._places, self._released_for = [], None

    def _doubt_idle_guest(self, now_s: float) -> None:
        """Put a guest who has left their release unused behind whoever has just come, who will most likely take it.

        If both pass, only the order of their entries is wrong. If one does, the visit that is spent is the newcomer's.
        """
        idle = self._released_for
        if idle and idle.entrant and now_s >= self._released_s + IDLE_S:
            for place in self._places:
                place.is_in_doubt |= place.guest == idle.guest

    def _foremost(self) -> _Place:
        """Guests go before companions, who may not have come at all. A party that is in doubt goes last."""
        return min(self._places, key=lambda place: (place.is_in_doubt, place.entrant is None))

    def _why_not(self, place: _Place, now_s: float, situation: Situation) -> WhyUnused | None:
        guest = situation.guests.guest(place.guest)
        if situation.closure or (place.guest and (guest is None or guest.is_suspended)):
            return "withdrawn"
        if guest and place.entrant and situation.why_not(guest, self._releases.door):
            return "withdrawn"
        return "timeout" if now_s > place.since_s + PATIENCE_S else None

    def _drop_party(self, of: _Place, why: WhyUnused, situation: Situation) -> Outcome:
        people = sum(place.guest == of.guest for place in self._places)
        self._places = [place for place in self._places if place.guest != of.guest]
        return self._releases.unused(of.guest, people, why, situation)
