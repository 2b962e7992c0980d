"""What a guest's passes become when a command gives, edits or replaces them. Every check of a pass is here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from solegate.control.pass_terms import PassMaker, is_counted, new_serial
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.arguments import MOST_PASSES, NamedPass, PassTerms
from solegate.protocol.describe import describe_passes
from solegate.protocol.messages import PassInfo
from solegate.roster.guest import Guest
from solegate.roster.passes import FIRST_ID, Pass
from solegate.roster.uses import UseOf, passes_after_use
from solegate.runtime.clock import Clock
from solegate.site.known_units import KnownUnits

LONG_PAST_S = 12 * 3600  # an end before this is a mistyped date, and would have the guest's biometrics deleted
Passes = tuple[Pass, ...]


@dataclass(frozen=True)
class PassEditor:
    clock: Clock
    units: KnownUnits
    maker: PassMaker
    use_of: UseOf

    def describe(self, guest: Guest | None) -> list[PassInfo]:
        return describe_passes(guest, self.use_of)

    def replace(self, guest: Guest | None, terms: Sequence[PassTerms]) -> Passes:
        """Make these the only passes. With none, the guest's passes end now, so that their biometrics still lapse."""
        held = guest.passes if guest else ()
        if not terms:
            return tuple(self._ended(each) for each in held)
        ids = [(each.id if isinstance(each, NamedPass) else None) or str(place) for place, each in enumerate(terms, 1)]
        if len(set(ids)) < len(ids):
            raise Refused(ErrorCode.INVALID_PASS, "Two passes have one id. Give each its own.")
        passes = [self._listed(id, each, held) for id, each in zip(ids, terms, strict=True)]
        has_one_to_come = any(self.clock.now_s() < each.end_s for each in passes)  # so last year's does no harm
        return tuple(self._checked(each, held, may_be_past=has_one_to_come) for each in passes)

    def add(self, guest: Guest | None, terms: PassTerms, pass_id: str | None = None) -> Passes:
        """Add a pass to those that the guest has, unless one of them is the same."""
        held = _editable(guest)
        if "valid_until" not in terms.model_fields_set and not is_counted(terms):
            raise Refused(ErrorCode.INVALID_PASS, "Say when the pass ends, with --until DATE or --until never.")
        same_id = next((each for each in held if each.id == pass_id), None)
        return self._beside(guest, self.maker.make(pass_id or FIRST_ID, terms, bool(pass_id), same_id), pass_id)

    def edit(self, guest: Guest, command: commands.EditPass) -> Passes:
        held, given = _editable(guest), command.model_fields_set & PassTerms.model_fields.keys()
        if command.action == "add" or (command.ticket and command.action == "edit"):
            return self.add(guest, command, command.pass_id)
        if command.action == "end" and given:
            raise Refused(ErrorCode.INVALID_PASS, "A pass that is ended takes no other terms. Give --end alone.")
        if not held:
            if command.action == "end" or given.isdisjoint({"valid_from", "valid_until", "doors", "lasts", "visits"}):
                raise Refused(ErrorCode.NO_PASS, "That guest has no pass. Give one with --until DATE or --until never.")
            first = self.maker.make(command.pass_id or FIRST_ID, command, is_named=bool(command.pass_id))
            return (self._checked(first, held),)
        old = next(each for each in held if each.id == self._meant(passes_after_use(guest, self.use_of), command).id)
        new = self._ended(old) if command.action == "end" else self.maker.edit(old, command)
        if command.pass_id is None and self._is_another(old, new, given):
            return self._beside(guest, new._replace(serial=new.serial and new_serial()))
        return tuple(self._checked(new, held) if each == old and each != new else each for each in held)

    def takes_away(self, held: Passes, new: Passes) -> bool:
        """Whether the guest would lose anything that their passes still allow."""
        now_s = self.clock.now_s()
        rests = [each._replace(from_s=max(each.start_s, now_s)) for each in held if now_s < each.end_s]
        return not all(any(each.covers(rest) for each in new) for rest in rests)

    def _listed(self, pass_id: str, terms: PassTerms, held: Passes) -> Pass:
        """Make one pass of a list that replaces all passes. Only an id tells a new card from one that is sent again."""
        if not isinstance(terms, NamedPass):
            return self.maker.make(pass_id, terms, is_named=False)
        if is_counted(terms) and terms.id is None:
            raise Refused(
                ErrorCode.INVALID_PASS,
                "Give each ticket, and each pass with `lasts` or `visits`, its own id, such as the sale's number.",
            )
        return self.maker.make(pass_id, terms, True, next((each for each in held if each.id == terms.id), None))

    def _meant(self, held: Passes, command: commands.EditPass) -> Pass:
        now_s = self.clock.now_s()
        if command.pass_id:
            meant = [each for each in held if each.id == command.pass_id]
        else:
            begins_s = command.valid_from.timestamp() if command.valid_from else None
            meant = [each for each in held if begins_s and each.from_s == begins_s] or _in_question(
                held, command, now_s
            )
        if len(meant) != 1:
            raise Refused(
                ErrorCode.INVALID_PASS,
                f"Say which pass with --id, or --add for one more. The guest has: {', '.join(p.id for p in held)}.",
            )
        return meant[0]

    def _is_another(self, old: Pass, new: Pass, given: set[str]) -> bool:
        """Whether these are the times of a renewal or another ticket, which must not cost the guest their pass."""
        now_s = self.clock.now_s()
        if (
            not ({"valid_from", "valid_until"} <= given and now_s < min(new.start_s, old.end_s))
            or old.from_s == new.from_s
        ):
            return False
        if old.until_s is None and old.start_s <= now_s and (old.doors, old.zones) == (new.doors, new.zones):
            raise Refused(
                ErrorCode.INVALID_PASS,
                f"That guest's pass has no end, and these times would lock them out today. Give only --until, "
                f"or --id {old.id} if that is meant.",
            )
        reaches_past_it = old.start_s <= now_s and old.end_s < new.end_s
        return reaches_past_it or old.end_s <= new.start_s or (old.doors, old.zones) != (new.doors, new.zones)

    def _beside(self, guest: Guest | None, new: Pass, pass_id: str | None = None) -> Passes:
        held = guest.passes if guest else ()
        if any(each == new._replace(id=each.id) for each in held):
            return held
        now_s, used = self.clock.now_s(), {each.id for each in held}
        if pass_id in used:
            raise Refused(ErrorCode.INVALID_PASS, "That guest has a pass with that id. Edit it, or choose another id.")
        new = self._checked(new._replace(id=pass_id or next(str(n) for n in count(1) if str(n) not in used)), held)
        # A pass that has ended stays until another opens its doors, so that it can still be renewed.
        ended_s = now_s if self.clock.is_proven else -math.inf
        as_used = passes_after_use(guest, self.use_of) if guest else ()
        kept = [each for each in as_used if ended_s < each.end_s or not _is_followed(each, (*as_used, new))]
        if len(kept) >= MOST_PASSES:
            kept = [each for each in kept if now_s < each.end_s]
        if len(kept) >= MOST_PASSES:
            raise Refused(ErrorCode.LIMIT, f"That guest has {MOST_PASSES} passes, which is the limit. End one first.")
        return (*(each for each, used in zip(held, as_used, strict=True) if used in kept), new)

    def _ended(self, old: Pass) -> Pass:
        now_s = round(self.clock.now_s() - 0.0005, 3)  # down to what a message can show
        if old.end_s <= now_s:
            return old
        return old._replace(from_s=old.from_s if old.start_s < now_s else None, until_s=now_s)

    def _checked(self, new: Pass, held: Passes, may_be_past: bool = False) -> Pass:
        """Refuse a pass with impossible times or doors. Those that the guest already has are accepted again."""
        if new.end_s <= new.start_s:
            raise Refused(ErrorCode.INVALID_PASS, "The pass would end before it begins. Check --from and --until.")
        is_long_past = new.end_s < self.clock.now_s() - LONG_PAST_S
        if is_long_past and not may_be_past and new.until_s not in [each.until_s for each in held]:
            raise Refused(
                ErrorCode.INVALID_PASS,
                "That end is long past, so the guest's biometrics would be deleted. Check the date.",
            )
        self.units.check_doors(set(new.doors or ()) - {door for each in held for door in each.doors or ()})
        return new


def _in_question(held: Passes, command: commands.EditPass, now_s: float) -> list[Pass]:
    """The passes that an edit with no id may mean. A new end may also be meant to renew one that has lapsed."""
    unspent = [each for each in held if now_s < each.end_s]
    lapsed = [each for each in held if each.end_s <= now_s and not _is_followed(each, held)]
    passes = unspent + lapsed if "valid_until" in command.model_fields_set or not unspent else unspent
    return [each for each in passes if command.doors and set(each.doors or ()) == set(command.doors)] or passes


def _is_followed(lapsed: Pass, passes: Passes) -> bool:
    """Whether a pass that ends later opens all the same doors and zones."""
    later = (Pass(doors=each.doors, zones=each.zones) for each in passes if lapsed.end_s < each.end_s)
    return any(each.grants_as_much_as(Pass(doors=lapsed.doors, zones=lapsed.zones)) for each in later)


def _editable(guest: Guest | None) -> Passes:
    if guest and guest.has_unreadable_pass:
        raise Refused(ErrorCode.WRONG_UNIT, "That guest has a pass from a newer Solegate. Update this unit.")
    return guest.passes if guest else ()
