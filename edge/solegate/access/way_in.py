"""People who come in once the gate has decided: for whom the door opens, and who then crosses."""

from dataclasses import replace

from solegate.access.check_in import Grant
from solegate.access.entries import admission, inwards, people_crossing
from solegate.access.happenings import Open, Situation, Walk
from solegate.access.openings import Opening, Openings
from solegate.access.outcome import Decision, Notice, Outcome
from solegate.access.passages import ManualOpening, Note
from solegate.access.reasons import Reason
from solegate.access.repeats import Repeats
from solegate.access.step_backs import StepBacks
from solegate.access.tapped_strides import TappedStrides


class WayIn:
    def __init__(self, door: str, open_s: float, longer_open_s: float, has_mat: bool, step_backs: StepBacks) -> None:
        self.openings, self.tapped = Openings(), TappedStrides()
        self.repeats = Repeats(has_mat)
        self._door, self._has_mat, self._step_backs = door, has_mat, step_backs
        self._open_s = {False: open_s, True: longer_open_s}

    def forget_openings(self) -> None:
        self.openings, self.tapped = Openings(), TappedStrides()
        self.repeats.forget()

    def admit(self, decision: Decision, began_s: float, now_s: float, situation: Situation, may_keep: bool) -> Outcome:
        """Open for a guest and their companions. The reader stands before the mat, so after a tap the guest crosses."""
        guest = situation.guests.guest(decision.guest)
        assert guest
        grant, by_wristband = situation.check_in(guest, self._door), decision.reason == Reason.WRISTBAND
        assert isinstance(grant, Grant)
        if (join := situation.premises.layout.joins.get(self._door)) is None:
            grant = self.repeats.admit(guest, grant, by_wristband, began_s)
        is_borrowed = grant.is_second_entry and self._step_backs.has_just_gone_in(guest.key, began_s)
        places = grant.companions + int(by_wristband)
        opening = Opening(began_s, now_s + self._open_s[grant.longer], places, guest.key, by_wristband, is_borrowed)
        alone = by_wristband and not grant.companions and may_keep
        self.tapped.note_places(began_s, self.openings.add(opening, now_s), guest.key if alone else None)
        is_first_try = self._step_backs.note_admitted(guest.key, began_s, has_crossed=not by_wristband)
        return admission(decision, grant, join, is_first_try, self._has_mat)

    def open(self, order: Open, situation: Situation) -> Outcome:
        """Open for an operator. With no mat to count them, as many are taken to come in as they said."""
        opening = Opening(order.at_s, order.at_s + self._open_s[order.longer], order.people, None)
        self.tapped.note_places(order.at_s, self.openings.add(opening, order.at_s), None)
        notice = Notice("door_opened", None, {"cause": "command", "operator": order.operator})
        notes = [Note(ManualOpening(order.operator))]
        if not self._has_mat and (join := situation.premises.layout.joins.get(self._door)):
            notes.append(Note(inwards(join, order.people, unsure=order.people)))
        return Outcome(notices=[notice], unlock="longer" if order.longer else "usual", notes=notes)

    def cross(self, walk: Walk, decision: Decision, situation: Situation) -> Outcome:
        """Tell a passage from tailgating and from a plain refusal, for people whose feet did not let them in."""
        crossed, is_on_wheels = self.openings.cross(walk.began_s, walk.people), walk.flaw == Reason.WHEELS
        is_passage = crossed is not None and not crossed.too_many
        self.tapped.note_crossing(walk.began_s, walk.ended_s, walk.people, walk.stride if is_passage else None)
        notices = [Notice("crossing", None, {"flaw": walk.flaw})] if is_on_wheels else []
        outcome = Outcome(None if is_passage or is_on_wheels else decision, notices)
        if crossed is None:
            self._step_backs.note_turned_away(walk.people, decision.guest, walk.began_s, walk.ended_s)
            return outcome
        self._step_backs.note_crossed()
        self.repeats.note_companions(crossed.companions)
        notice = Notice(
            "passage" if is_passage else "tailgate", crossed.guest, {"people": crossed.too_many or walk.people}
        )
        notes = people_crossing(crossed, walk.flaw, situation.premises.layout.joins.get(self._door))
        return replace(outcome, notices=[*notices, notice], notes=notes)
