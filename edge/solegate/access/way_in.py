"""People who come in once the gate has decided: for whom the door opens, and who then crosses."""

from dataclasses import replace

from solegate.access.check_in import Grant
from solegate.access.controller import CardReports
from solegate.access.door_rules import ControllerRules, Rules, TurnstileRules
from solegate.access.entries import Entrant, admission, inwards, people_crossing
from solegate.access.happenings import Open, Situation, Walk
from solegate.access.openings import Opening, Openings
from solegate.access.outcome import Decision, Notice, Outcome, Refusal
from solegate.access.passages import ManualOpening, Note
from solegate.access.reasons import Reason
from solegate.access.releases import Releases
from solegate.access.repeats import Repeats
from solegate.access.step_backs import StepBacks
from solegate.access.tapped_strides import TappedStrides
from solegate.access.turnstile import Turnstile


class WayIn:
    def __init__(self, rules: Rules, step_backs: StepBacks) -> None:
        self.openings, self.tapped = Openings(), TappedStrides()
        self.repeats = Repeats(counts_companions=rules.has_mat or rules.barrier is not None)
        self.barrier = _barrier(rules, Releases(rules.door, self.repeats, step_backs))
        self._rules, self._step_backs = rules, step_backs
        self._open_s = {False: rules.open_s, True: rules.longer_open_s}

    def forget_openings(self) -> None:
        self.openings, self.tapped = Openings(), TappedStrides()
        self.repeats.forget()
        if self.barrier:
            self.barrier.forget()

    def admit(self, decision: Decision, began_s: float, now_s: float, situation: Situation, may_keep: bool) -> Outcome:
        """Open for a guest and their companions. The reader stands before the mat, so after a tap the guest crosses."""
        guest = situation.guests.guest(decision.guest)
        assert guest
        grant, by_wristband = situation.check_in(guest, self._rules.door), decision.reason == Reason.WRISTBAND
        assert isinstance(grant, Grant)
        if (join := situation.premises.layout.joins.get(self._rules.door)) is None:
            grant = self.repeats.limit(guest, grant, by_wristband, began_s)
        if isinstance(self.barrier, CardReports):  # a card is for one person
            grant = replace(grant, companions=0)
        is_borrowed = grant.is_second_entry and self._step_backs.has_just_gone_in(guest.key, began_s)
        places = grant.companions + int(by_wristband)
        opening = Opening(began_s, now_s + self._open_s[grant.longer], places, guest.key, by_wristband, is_borrowed)
        alone = by_wristband and not grant.companions and may_keep
        self.tapped.note_places(began_s, self.openings.add(opening, now_s), guest.key if alone else None)
        entrant = Entrant(decision, grant, self._step_backs.note_admitted(guest.key, began_s, not by_wristband))
        if self.barrier is None:
            self.repeats.note_entered(guest.key, grant, began_s)
            return admission(entrant, join, self._rules.has_mat)
        if not by_wristband:
            self._step_backs.note_turned_away(1, guest.key, began_s, now_s)  # until they pass, they can step back
        return self.barrier.admit(entrant, now_s, situation)

    def open(self, order: Open, situation: Situation) -> Outcome:
        """Open for an operator. With nothing to count them, as many are taken to come in as they said."""
        if isinstance(self._rules.barrier, ControllerRules) and not self._rules.barrier.has_relay:
            return Outcome(refusal=Refusal(Reason.NO_RELAY))
        opening = Opening(order.at_s, order.at_s + self._open_s[order.longer], order.people, None)
        self.tapped.note_places(order.at_s, self.openings.add(opening, order.at_s), None)
        notice = Notice("door_opened", None, {"cause": "command", "operator": order.operator})
        opened = Outcome(notices=[notice], notes=[Note(ManualOpening(order.operator))])
        if isinstance(self.barrier, Turnstile):
            return opened.then(self.barrier.open(order.people, order.at_s, situation))
        join = situation.premises.layout.joins.get(self._rules.door)
        if join and (self.barrier or not self._rules.has_mat):
            opened = opened.then(Outcome(notes=[Note(inwards(join, order.people, unsure=order.people))]))
        return replace(opened, unlock="longer" if order.longer else "usual")

    def cross(self, walk: Walk, decision: Decision, situation: Situation) -> Outcome:
        """Tell a passage from tailgating and from a plain refusal, for people whose feet did not let them in."""
        crossed, is_on_wheels = self.openings.cross(walk.began_s, walk.people), walk.flaw == Reason.WHEELS
        is_passage = crossed is not None and not crossed.too_many
        self.tapped.note_crossing(walk.began_s, walk.ended_s, walk.people, walk.stride if is_passage else None)
        notices = [Notice("crossing", None, {"flaw": walk.flaw})] if is_on_wheels else []
        outcome = Outcome(None if is_passage or is_on_wheels else decision, notices)
        if crossed is None or self.barrier:
            self._step_backs.note_turned_away(walk.people, decision.guest, walk.began_s, walk.ended_s)
        if crossed is None or (self.barrier and not is_passage):
            return outcome
        notice = Notice(
            "passage" if is_passage else "tailgate", crossed.guest, {"people": crossed.too_many or walk.people}
        )
        outcome = replace(outcome, notices=[*notices, notice])
        if self.barrier:  # it counts them, and the mat does not
            return outcome
        self._step_backs.note_crossed()
        self.repeats.note_companions(crossed.companions)
        join = situation.premises.layout.joins.get(self._rules.door)
        return replace(outcome, notes=people_crossing(crossed, walk.flaw, join))


def _barrier(rules: Rules, releases: Releases) -> Turnstile | CardReports | None:
    match rules.barrier:
        case TurnstileRules(wait_s):
            return Turnstile(releases, wait_s)
        case ControllerRules(format, lights_green):
            return CardReports(releases, format, lights_green)
    return None
