"""Who comes in. `Gate.decide` takes what happened at a door, and returns the decision and all that follows from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from solegate.access.attempts import Attempts
from solegate.access.controller import CardReports
from solegate.access.door_rules import Rules
from solegate.access.feet import FeetJudge
from solegate.access.happenings import (
    Claim,
    ControllerAnswer,
    HalfWalk,
    Happening,
    Open,
    Passed,
    Quiet,
    RestOfWalk,
    ScanBegun,
    ScanEnded,
    Situation,
    Tap,
    Walk,
    time_of,
)
from solegate.access.outcome import Admission, Decision, Notice, Outcome, Refusal
from solegate.access.passages import Denial, Note, Passage
from solegate.access.reasons import Reason
from solegate.access.step_backs import StepBacks
from solegate.access.turnstile import Turnstile
from solegate.access.way_in import WayIn
from solegate.access.way_out import WayOut
from solegate.roster.guest import Guest

STALE_S = 2  # after this the person is no longer at the door, and someone else may be


class Gate:
    def __init__(self, rules: Rules) -> None:
        self._attempts, self._step_backs = Attempts(rules.tap_first), StepBacks()
        self._way_in = WayIn(rules, self._step_backs)
        self._way_out = WayOut(rules.door, rules.risks, rules.has_mat, self._step_backs)
        self.change_model(rules)

    def decide(self, happening: Happening, situation: Situation) -> Outcome:
        join = situation.premises.layout.joins.get(self._rules.door)
        if join and (leaving := self._way_out.decide(happening, join, situation)):
            return self._letting_out(leaving, happening, join.is_way_out)
        if (
            isinstance(happening, Walk)
            and happening.is_through
            and not self._way_in.openings.standing(happening.ended_s)
        ):
            self._step_backs.note_out_again(None)  # they stopped on a lane, and the door has shut before them
        if not self._way_in.barrier and (returning := self._step_backs.returning(time_of(happening))):
            situation = replace(situation, returning=returning)
        outcome = self._decide_on_entry(happening, situation)
        if (decision := outcome.decision) and decision.answer != "accept":
            if decision.answer == "retry" or decision.reason in (Reason.NO_MATCH, Reason.AMBIGUOUS):
                self._step_backs.note_unrecognised(time_of(happening))
            if decision.answer == "deny":
                return replace(outcome, notes=[*outcome.notes, Note(Denial(decision.reason))])
        return outcome

    def claims_on(self, began_s: float) -> tuple[str, ...]:
        """The guests who have claimed a crossing that began then."""
        return self._attempts.of_stride(began_s).claims

    def _letting_out(self, outcome: Outcome, happening: Happening, is_way_out: bool) -> Outcome:
        """At a turnstile, turn an unlocking into pulses. An entrance gets none, because a pulse lets someone in."""
        if not (outcome.unlock and isinstance(self._way_in.barrier, Turnstile)):
            return outcome
        people = happening.people if isinstance(happening, Open) else 1
        if isinstance(happening, Walk):  # those who tapped have had their pulse, and an odd crossing always gets one
            counted = sum(note.what.people for note in outcome.notes if isinstance(note.what, Passage))
            people = max(counted, 1 if happening.flaw else 0)
        return replace(outcome, unlock=None, pulses=people if is_way_out else 0)

    def _decide_on_entry(self, happening: Happening, situation: Situation) -> Outcome:
        barrier = self._way_in.barrier
        if situation.closure:
            self._way_in.openings.clear()
        match happening:
            case Tap(leaving=True):  # at a door that joins no zones
                self._way_in.repeats.forget()
                opened = Notice("door_opened", None, {"cause": Reason.LEAVING})
                leaving = Outcome(Decision("accept", Reason.LEAVING), [opened], "usual", lets_out=True)
                return self._letting_out(leaving, happening, is_way_out=False)
            case Tap():
                return self._on_tap(happening, situation)
            case Claim():
                return self._on_claim(happening, situation)
            case Open() | ScanBegun() if situation.closure:
                return Outcome(refusal=Refusal(situation.closure))
            case Open():
                return self._way_in.open(happening, situation)
            case Walk():
                return self._on_walk(happening, situation)
            case HalfWalk():
                return self._on_half_walk(happening.first, situation)
            case RestOfWalk():
                return self._on_rest_of_walk(happening, situation)
            case ScanBegun():
                return self._on_scan_begun(happening)
            case ScanEnded():
                return self._on_scan(happening, situation)
            case Passed(at_s):
                return barrier.on_passage(at_s, situation) if isinstance(barrier, Turnstile) else Outcome()
            case ControllerAnswer(at_s, opens):
                return barrier.on_answer(opens, at_s, situation) if isinstance(barrier, CardReports) else Outcome()
            case Quiet(at_s):
                strides = self._way_in.tapped.release(at_s)
                kept = Outcome(keep=[(key, stride) for key, stride in strides if self._may_keep(key, situation)])
                return kept.then(barrier.move_on(at_s, situation)) if barrier else kept
        assert_never(happening)

    def change_model(self, rules: Rules) -> None:
        """Take the rules of another model. A refused stride is forgotten, as the two models describe it differently."""
        self._rules = rules
        risks = rules.risks.on_lane() if rules.is_lane else rules.risks
        self._feet = FeetJudge(rules.door, risks, has_scanner="sole" in rules.recognises)
        self._attempts.forget_probe()
        self._way_out.trusts_model = not rules.model_is_unfit

    def forget_openings(self) -> None:
        """Drop every place, because an outcome could not be carried out and the door did not open after all."""
        self._way_in.forget_openings()

    def _on_tap(self, tap: Tap, situation: Situation) -> Outcome:
        """Decide on a tap. For a guest whom this door can recognise it is a claim, and for any other it opens."""
        wearers = situation.guests.wearers(tap.wristband)
        guest = wearers[0] if len(wearers) == 1 else None
        if closure := situation.closure:
            return Outcome(Decision("deny", closure, guest.key if guest else None))
        if tap.waited_s > STALE_S:
            return Outcome(Decision("retry", Reason.STALE))
        if guest is None:
            unknown = Decision("deny", Reason.UNKNOWN_WRISTBAND, wristband=tap.wristband)
            return Outcome(Decision("deny", Reason.AMBIGUOUS) if wearers else unknown)
        if guest.wristband and guest.wristband.blocked:
            return Outcome(Decision("deny", Reason.BLOCKED_WRISTBAND, guest.key))
        if reason := situation.why_not(guest, self._rules.door):
            return Outcome(Decision("deny", reason, guest.key))
        if self._recognises(guest):
            return self._on_claim(Claim(tap.at_s, guest), situation)
        decision = self._with_card(Decision("accept", Reason.WRISTBAND, guest.key), situation)
        return (
            self._admit(decision, tap.at_s, tap.at_s, situation) if decision.answer == "accept" else Outcome(decision)
        )

    def _on_claim(self, claim: Claim, situation: Situation) -> Outcome:
        guest = claim.guest
        if reason := situation.closure or situation.why_not(guest, self._rules.door):
            return Outcome(refusal=Refusal(reason))
        if not self._recognises(guest):
            return Outcome(refusal=Refusal(Reason.NOT_ENROLLED))
        if wait_s := self._attempts.claim(guest.key, claim.at_s):
            notice = Notice("claim_refused", guest.key, {"wait_s": round(wait_s)})
            return Outcome(notices=[notice], refusal=Refusal(Reason.BACKING_OFF, wait_s))
        return Outcome()

    def _on_walk(self, walk: Walk, situation: Situation) -> Outcome:
        if walk.leaving:  # at a door that joins no zones, so it may be anyone who has just come
            self._way_in.repeats.forget()
            return Outcome(notices=[Notice("exit", None, {"people": walk.people, "flaw": walk.flaw})])
        if walk.is_through and self._way_in.openings.standing(walk.ended_s):
            return Outcome()
        attempt, going_on = self._attempts.of_stride(walk.began_s, self._rules.is_lane), None
        if self._rules.tap_first and not (attempt.claims or self._way_in.openings.awaits_tapper(walk.began_s)):
            walk = replace(walk, stride=None)
        if reason := situation.closure or self._unfit_model():
            decision = Decision("deny", reason, attempt.claimant)
        elif self._rules.tap_first and not attempt.claims:
            decision = Decision("retry", Reason.TAP_FIRST)
        elif "mat" not in self._rules.recognises:
            decision = Decision("retry" if self._feet.has_scanner else "deny", Reason.NO_MODEL, attempt.claimant)
        elif walk.waited_s > STALE_S:
            decision = Decision("retry", Reason.STALE, attempt.claimant)
        elif walk.look is None:  # a bad capture spends none of the risk, and does not prolong the attempt
            decision = Decision("retry", walk.flaw or Reason.NO_MODEL, attempt.claimant)
        else:
            first_pair = walk.first.look if walk.first else None
            decision, going_on = self._feet.judge_stride(walk.look, attempt, situation, first_pair)
            if self._is_tapper_due(walk, situation):
                decision = self._feet.after_a_tap(decision, walk.look, attempt)
        judged, decision = decision, self._with_card(decision, situation)
        strides = (*attempt.strides, *([walk.first.stride] if walk.first else []), walk.stride)
        if decision.answer == "accept":
            outcome = replace(self._admit_walker(decision, walk, situation), strides=strides)
        else:
            outcome = self._way_in.cross(walk, decision, situation)
            if any(notice.type == "passage" for notice in outcome.notices):
                self._attempts.end_retry()
        if outcome.decision and going_on:
            self._attempts.note_stride(attempt, judged, replace(going_on, strides=strides), walk.ended_s)
        return outcome

    def _on_half_walk(self, first: Walk, situation: Situation) -> Outcome:
        """Let in a guest of whom the first pair is sure. Every other answer waits for the whole walk."""
        if first.look is None or first.waited_s > STALE_S or situation.closure or self._unfit_model():
            return Outcome()
        attempt = self._attempts.of_stride(first.began_s, on_lane=True)
        if self._rules.tap_first and not attempt.claims:
            return Outcome()
        decision = self._feet.judge_first_pair(first.look, attempt, situation)
        if self._is_tapper_due(first, situation):
            decision = self._feet.after_a_tap(decision, first.look, attempt)
        if (decision := self._with_card(decision, situation)).answer != "accept":
            return Outcome()
        self._attempts.note_stride(attempt, decision, attempt, first.ended_s)
        admission = Admission(decision, (*attempt.strides, first.stride))
        return replace(self._admit_walker(decision, first, situation), admission=admission)

    def _on_rest_of_walk(self, rest: RestOfWalk, situation: Situation) -> Outcome:
        """Hand back the strides of an admitted walk. The second joins them if it would pass on the guest's claim."""
        decision, strides, second = rest.admission.decision, rest.admission.strides, rest.second
        if not decision.guest or not situation.guests.guest(decision.guest):
            return Outcome()
        if second and second.look and self._feet.is_of(second.look, decision.guest):
            return Outcome(
                keep=self._to_keep(decision, second, situation),
                strides=(*strides, second.stride),
                accepted_earlier=decision,
            )
        return Outcome(strides=strides, accepted_earlier=decision)

    def _admit_walker(self, decision: Decision, walk: Walk, situation: Situation) -> Outcome:
        outcome = self._admit(decision, walk.began_s, max(walk.ended_s, walk.decided_s), situation)
        return replace(outcome, keep=self._to_keep(decision, walk, situation))

    def _to_keep(self, decision: Decision, walk: Walk, situation: Situation) -> Sequence[tuple[str, object]]:
        if decision.reason == Reason.VERIFIED and decision.guest and self._may_keep(decision.guest, situation):
            return [(decision.guest, walk.stride)]
        return ()

    def _on_scan_begun(self, begun: ScanBegun) -> Outcome:
        attempt = self._attempts.take_for_scan(begun.at_s)
        if self._rules.tap_first and not attempt.claims:
            return Outcome(refusal=Refusal(Reason.TAP_FIRST))
        return Outcome(scan=attempt)

    def _on_scan(self, scan: ScanEnded, situation: Situation) -> Outcome:
        attempt = scan.attempt
        if reason := situation.closure or self._unfit_model():
            return Outcome(Decision("deny", reason, attempt.claimant))
        if scan.look is None:
            return Outcome(Decision("retry", scan.flaw or Reason.SCANNER_FAULT, attempt.claimant))
        decision = self._feet.judge_scan(scan.look, attempt, situation, scan.ball_is_left)
        self._attempts.note_look(attempt, decision, scan.at_s)
        if decision.answer == "retry":
            return Outcome(scan=replace(attempt, looks=attempt.looks + 1))
        if (decision := self._with_card(decision, situation)).answer == "accept":
            return replace(self._admit(decision, scan.at_s, scan.at_s, situation), strides=attempt.strides)
        return Outcome(decision)

    def _with_card(self, decision: Decision, situation: Situation) -> Decision:
        if decision.answer == "accept" and isinstance(barrier := self._way_in.barrier, CardReports):
            return barrier.with_card(decision, situation)
        return decision

    def _admit(self, decision: Decision, began_s: float, now_s: float, situation: Situation) -> Outcome:
        may_keep = self._may_keep(str(decision.guest), situation)
        return self._way_in.admit(decision, began_s, now_s, situation, may_keep)

    def _is_tapper_due(self, walk: Walk, situation: Situation) -> bool:
        """Whether the door awaits a guest who has tapped. Only under rules does a wrong name cost anything."""
        return situation.premises.rules is not None and self._way_in.openings.awaits_tapper(walk.began_s)

    def _recognises(self, guest: Guest) -> bool:
        return not self._rules.recognises.isdisjoint(guest.enrolments)

    def _unfit_model(self) -> Reason | None:
        return Reason.SIMULATED_MODEL if self._rules.model_is_unfit else None

    def _may_keep(self, key: str, situation: Situation) -> bool:
        guest = situation.guests.guest(key)
        return self._rules.keeps_strides and guest is not None and guest.consents_to("training")
