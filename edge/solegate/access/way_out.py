"""People who leave a zone: by a door that is a way out, or backwards through an entrance. Nobody is ever refused."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from solegate.access.entries import UNCOUNTABLE
from solegate.access.happenings import Attempt, Claim, Happening, Open, ScanBegun, Situation, Tap, Walk
from solegate.access.matching import AFTER_A_TAP, find_match, whole_walk
from solegate.access.outcome import Decision, Notice, Outcome
from solegate.access.overstay import overstay
from solegate.access.passages import ManualOpening, Note, Passage
from solegate.access.presence import threshold
from solegate.access.reasons import Reason
from solegate.access.risk import Risks
from solegate.access.step_backs import StepBacks
from solegate.roster.layout import Join
from solegate.roster.rules import OUTSIDE

TO_THE_MAT_S = 10  # from a tap, for which its crossing is expected
SAME_LEAVER_S = 30  # for which another tap or crossing of one guest is the same leaving
TURNS_BACK_S = 10
LONGEST_STOP_S = 60


@dataclass(frozen=True)
class Leaver:
    at_s: float
    guest: str | None
    wristband: str | None = None


class WayOut:
    def __init__(self, door: str, risks: Risks, has_mat: bool, step_backs: StepBacks) -> None:
        self.trusts_model = True
        self._door, self._risks, self._has_mat, self._step_backs = door, risks, has_mat, step_backs
        self._recent: deque[Leaver] = deque(maxlen=50)
        self._tapped_s: deque[float] = deque(maxlen=50)  # of those who are counted, and have yet to cross the mat
        self._stopped_s = -math.inf

    def decide(self, happening: Happening, join: Join, situation: Situation) -> Outcome | None:
        """The outcome, or None if what happened is no leaving."""
        if join.is_way_out:
            return self._at_exit(happening, Passage(join.leaves, join.enters, is_leaving=True), situation)
        way = Passage(join.enters, join.leaves, is_leaving=True)
        match happening:
            case Walk(leaving=True):
                return self._out_through_entrance(happening, way, situation)
            case Tap(leaving=True):
                return self._on_tap(happening, way, situation)
        return None

    def _at_exit(self, happening: Happening, way: Passage, situation: Situation) -> Outcome:
        match happening:
            case Walk(leaving=True):  # against the mat's direction, which here is inwards
                return self._in_through_exit(happening, way)
            case Walk(is_through=False):
                leaver = self._recognise(happening)
                outcome = _opened(self._on_walk(happening, leaver.guest if leaver else None, way, situation))
                return replace(outcome, strides=[happening.stride] if leaver else (), accepted_earlier=leaver)
            case Tap():
                return self._on_tap(happening, way, situation)
            case Claim(at_s, guest):
                return _opened(self._announced(Leaver(at_s, guest.key), way, situation))
            case Open(_, people, longer, operator):
                unseen = [] if self._has_mat else [Note(way._replace(people=people, unsure=people))]
                notice = Notice("door_opened", None, {"cause": "command", "operator": operator})
                notes = [Note(ManualOpening(operator)), *unseen]
                return Outcome(None, [notice], "longer" if longer else "usual", notes=notes, lets_out=True)
            case Walk() | ScanBegun():
                return _opened(Outcome())
        return Outcome()

    def _on_tap(self, tap: Tap, way: Passage, situation: Situation) -> Outcome:
        """Any wristband opens. One that is blocked may be in other hands, and so names nobody."""
        wearers = situation.guests.wearers(tap.wristband)
        guest = wearers[0].key if len(wearers) == 1 and not wearers[0].has_blocked(tap.wristband) else None
        outcome = self._announced(Leaver(tap.at_s, guest, tap.wristband), way, situation)
        decision = Decision("accept", Reason.LEAVING, guest, wristband=None if wearers else tap.wristband)
        return _opened(replace(outcome, decision=decision))

    def _announced(self, leaver: Leaver, way: Passage, situation: Situation) -> Outcome:
        """Count someone at the reader, and not again on the mat."""
        if self._is_repeat(leaver, way, situation):
            return Outcome()
        if self._has_mat:
            self._tapped_s.append(leaver.at_s)
        return self._left(leaver, way, None, situation)

    def _out_through_entrance(self, walk: Walk, way: Passage, situation: Situation) -> Outcome:
        """Tell someone who comes out through the door from someone who had only reached it."""
        guest = leaver.guest if (leaver := self._recognise(walk)) else None
        visit = situation.premises.presence.inside.get(guest or "")
        is_from_beyond = visit is not None and visit.zone in situation.premises.layout.within(str(way.leaves))
        if is_from_beyond and guest != self._step_backs.turned_away:
            self._step_backs.note_out_again(guest)
        elif people := self._step_backs.stepping_back(walk.people, guest, walk.began_s):
            stepped_back = Notice("stepped_back", None, {"people": people})
            rest = self._on_walk(replace(walk, people=walk.people - people), None, way, situation)
            return replace(rest, notices=[stepped_back, *rest.notices])
        return self._on_walk(walk, guest, way, situation)

    def _in_through_exit(self, walk: Walk, way: Passage) -> Outcome:
        """The last leaver has turned back, or someone has come in by the open door."""
        last = self._recent[-1] if self._recent else None
        back = Passage(way.enters, way.leaves, 0 if walk.flaw == Reason.WHEELS else walk.people, unsure=1)
        if last and walk.began_s < last.at_s + TURNS_BACK_S and back.people == 1:
            self._recent.pop()
            notice = Notice("stepped_back", last.guest, {"people": 1})
            return Outcome(notices=[notice], notes=[Note(back._replace(resumes=True), last.guest)])
        return Outcome(notices=[Notice("wrong_way", None, {"people": back.people})], notes=[Note(back)])

    def _on_walk(self, walk: Walk, guest: str | None, way: Passage, situation: Situation) -> Outcome:
        people = 0 if self._ends_a_stop(walk) else walk.people
        if guest and self._is_repeat(Leaver(walk.began_s, guest), way, situation):
            guest = None  # they have just tapped, or this is someone like them
        while self._tapped_s and walk.began_s > self._tapped_s[0] + TO_THE_MAT_S:
            self._tapped_s.popleft()
        while self._tapped_s and people and not guest:
            self._tapped_s.popleft()
            people -= 1
        if not people:
            return Outcome()
        way = way._replace(people=0 if walk.flaw == Reason.WHEELS else people, unsure=int(walk.flaw in UNCOUNTABLE))
        return self._left(Leaver(walk.ended_s, guest), way, walk.flaw, situation)

    def _left(self, leaver: Leaver, way: Passage, flaw: Reason | None, situation: Situation) -> Outcome:
        self._recent.append(leaver)
        premises, guest = situation.premises, situation.guests.guest(leaver.guest)
        notices = [Notice("exit", leaver.guest, {"people": way.people, "flaw": flaw, "zone": way.leaves})]
        notes = [Note(way, leaver.guest)]
        can_tell = situation.knows_the_time and not situation.store_is_damaged
        if guest and (visit := premises.presence.inside.get(guest.key)) and way.leaves and way.enters:
            over = can_tell and overstay(guest, visit, way.leaves, way.enters, situation.wall_s, premises)
            if over:
                notices.append(Notice("overstay", guest.key, over.detail))
                notes.append(Note(over, guest.key))
            crossed = OUTSIDE if way.enters == OUTSIDE else threshold(way.enters, way.leaves, self._door)
            if not self._has_mat and (people := visit.companions[crossed]):  # nothing here can see them go
                notes.append(Note(way._replace(people=people, are_companions=True, unsure=people), guest.key))
        return Outcome(notices=notices, notes=notes)

    def _recognise(self, walk: Walk) -> Decision | None:
        """Name a leaver as surely as an entrance would. Those whom the log has inside are the look's valid guests.

        Any others may have come by a door that is unheard. They get the share of the risk that a second try has.
        """
        look = walk.look
        if look is None or not self.trusts_model:
            return None
        first = walk.first.look if walk.first else None
        rarity = whole_walk(first, look, self._risks) if first else look.evidence.rarity
        if self._tapped_s and walk.began_s <= self._tapped_s[-1] + TO_THE_MAT_S:
            rarity = rarity - AFTER_A_TAP
        match = find_match(rarity, look.valid, [], self._risks, Attempt())
        if not look.valid.all():
            match = find_match(rarity, np.ones_like(look.valid), [], self._risks, Attempt(looks=1)) or match
        if match is None or match.ambiguous:
            return None
        figures = float(look.evidence.score[match.index]), float(look.evidence.rarity[match.index])
        return Decision("accept", Reason.LEAVING, look.guests[match.index], *figures)

    def _is_repeat(self, leaver: Leaver, way: Passage, situation: Situation) -> bool:
        visit = situation.premises.presence.visits.get(leaver.guest or "")
        if visit and visit.zone != way.enters:
            return False
        return any(
            leaver.at_s < each.at_s + SAME_LEAVER_S
            and (each.guest == leaver.guest if leaver.guest else each.wristband == leaver.wristband)
            for each in self._recent
        )

    def _ends_a_stop(self, walk: Walk) -> bool:
        """A disc forgets a steady load, so someone who stops on the mat makes two crossings."""
        is_second = walk.flaw == Reason.STANDING and walk.began_s < self._stopped_s + LONGEST_STOP_S
        self._stopped_s = walk.ended_s if walk.flaw == Reason.STANDING and not is_second else -math.inf
        return is_second


def _opened(outcome: Outcome) -> Outcome:
    guest = outcome.decision.guest if outcome.decision else next((note.guest for note in outcome.notes), None)
    opened = Notice("door_opened", guest, {"cause": Reason.LEAVING})
    return replace(outcome, notices=[opened, *outcome.notices], unlock="usual", lets_out=True)
