"""What a guest's passes become when a command gives, edits or replaces them. Every check of a pass is here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.arguments import MOST_PASSES, NamedPass, PassTerms
from solegate.roster.guest import Guest
from solegate.roster.passes import FIRST_ID, Pass
from solegate.runtime.clock import Clock
from solegate.site.known_units import KnownUnits

LONG_PAST_S = 12 * 3600  # an end before this is a mistyped date, and would have the guest's biometrics deleted
Passes = tuple[Pass, ...]


@dataclass(frozen=True)
class PassEditor:
    clock: Clock
    units: KnownUnits

    def replace(self, guest: Guest | None, terms: Sequence[PassTerms]) -> Passes:
        """Make these the only passes. With none, the guest's passes end now, so that their biometrics still lapse."""
        held = guest.passes if guest else ()
        if not terms:
            return tuple(self._ended(each) for each in held)
        ids = [(each.id if isinstance(each, NamedPass) else None) or str(place) for place, each in enumerate(terms, 1)]
        if len(set(ids)) < len(ids):
            raise Refused(ErrorCode.INVALID_PASS, "Two passes have one id. Give each its own.")
        passes = [_with(Pass(id), each) for id, each in zip(ids, terms, strict=True)]
        has_one_to_come = any(self.clock.now_s() < each.end_s for each in passes)  # so last year's does no harm
        return tuple(self._checked(each, held, may_be_past=has_one_to_come) for each in passes)

    def add(self, guest: Guest | None, terms: PassTerms, pass_id: str | None = None) -> Passes:
        """Add a pass to those that the guest has, unless one of them is the same."""
        held = _editable(guest)
        if "valid_until" not in terms.model_fields_set:
            raise Refused(ErrorCode.INVALID_PASS, "Say when the pass ends, with --until DATE or --until never.")
        return self._beside(held, _with(Pass(), terms), pass_id)

    def edit(self, guest: Guest, command: commands.EditPass) -> Passes:
        held, given = _editable(guest), command.model_fields_set & PassTerms.model_fields.keys()
        if command.action == "add":
            return self.add(guest, command, command.pass_id)
        if command.action == "end" and given:
            raise Refused(ErrorCode.INVALID_PASS, "A pass that is ended takes no other terms. Give --end alone.")
        if not held:
            if command.action == "end" or given.isdisjoint({"valid_from", "valid_until", "doors"}):
                raise Refused(ErrorCode.NO_PASS, "That guest has no pass. Give one with --until DATE or --until never.")
            return (self._checked(_with(Pass(command.pass_id or FIRST_ID), command), held),)
        old = self._meant(held, command)
        new = self._ended(old) if command.action == "end" else _with(old, command)
        if command.pass_id is None and self._is_another(old, new, given):
            return self._beside(held, new)
        return tuple(self._checked(new, held) if each == old and each != new else each for each in held)

    def takes_away(self, held: Passes, new: Passes) -> bool:
        """Whether the guest would lose anything that their passes still allow."""
        now_s = self.clock.now_s()
        rests = [each._replace(from_s=max(each.start_s, now_s)) for each in held if now_s < each.end_s]
        return not all(any(each.covers(rest) for each in new) for rest in rests)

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
        if old.until_s is None and old.start_s <= now_s and old.doors == new.doors:
            raise Refused(
                ErrorCode.INVALID_PASS,
                f"That guest's pass has no end, and these times would lock them out today. Give only --until, "
                f"or --id {old.id} if that is meant.",
            )
        reaches_past_it = old.start_s <= now_s and old.end_s < new.end_s
        return reaches_past_it or old.end_s <= new.start_s or old.doors != new.doors

    def _beside(self, held: Passes, new: Pass, pass_id: str | None = None) -> Passes:
        if any(each == new._replace(id=each.id) for each in held):
            return held
        now_s, used = self.clock.now_s(), {each.id for each in held}
        if pass_id in used:
            raise Refused(ErrorCode.INVALID_PASS, "That guest has a pass with that id. Edit it, or choose another id.")
        new = self._checked(new._replace(id=pass_id or next(str(n) for n in count(1) if str(n) not in used)), held)
        # A pass that has ended stays until another opens its doors, so that it can still be renewed.
        ended_s = now_s if self.clock.is_proven else -math.inf
        kept = [each for each in held if ended_s < each.end_s or not _is_followed(each, (*held, new))]
        if len(kept) >= MOST_PASSES:
            kept = [each for each in kept if now_s < each.end_s]
        if len(kept) >= MOST_PASSES:
            raise Refused(ErrorCode.LIMIT, f"That guest has {MOST_PASSES} passes, which is the limit. End one first.")
        return (*kept, new)

    def _ended(self, old: Pass) -> Pass:
        now_s = round(self.clock.now_s() - 0.0005, 3)  # down to what a message can show
        if old.end_s <= now_s:
            return old
        return old._replace(from_s=old.from_s if old.start_s < now_s else None, until_s=now_s)

    def _checked(self, new: Pass, held: Passes, may_be_past: bool = False) -> Pass:
        """Refuse a pass with impossible times or doors. What the guest has already passes, so it can be sent again."""
        if new.end_s <= new.start_s:
            raise Refused(ErrorCode.INVALID_PASS, "The pass would end before it begins. Check --from and --until.")
        is_long_past = new.end_s < self.clock.now_s() - LONG_PAST_S
        if is_long_past and not may_be_past and new.until_s not in [each.until_s for each in held]:
            raise Refused(
                ErrorCode.INVALID_PASS,
                "That end is long past, so the guest's biometrics would be deleted. Check the date.",
            )
        known = self.units.doors
        if unknown := set(new.doors or ()) - known - {door for each in held for door in each.doors or ()}:
            raise Refused(
                ErrorCode.UNKNOWN_DOOR,
                f"No door called {min(unknown)} has been online. Check the spelling, or start it once. "
                f"The doors are: {', '.join(sorted(known)) or 'none yet'}.",
            )
        return new


def _in_question(held: Passes, command: commands.EditPass, now_s: float) -> list[Pass]:
    """The passes that an edit with no id may mean. A new end may also be meant to renew one that has lapsed."""
    unspent = [each for each in held if now_s < each.end_s]
    lapsed = [each for each in held if each.end_s <= now_s and not _is_followed(each, held)]
    passes = unspent + lapsed if "valid_until" in command.model_fields_set or not unspent else unspent
    return [each for each in passes if command.doors and set(each.doors or ()) == set(command.doors)] or passes


def _is_followed(lapsed: Pass, passes: Passes) -> bool:
    """Whether a pass that ends later opens all the same doors."""
    doors_only = Pass(doors=lapsed.doors)
    return any(lapsed.end_s < each.end_s and each.grants_as_much_as(doors_only) for each in passes)


def _editable(guest: Guest | None) -> Passes:
    if guest and guest.has_unreadable_pass:
        raise Refused(ErrorCode.WRONG_UNIT, "That guest has a pass from a newer Solegate. Update this unit.")
    return guest.passes if guest else ()


def _with(old: Pass, terms: PassTerms) -> Pass:
    """The pass with the terms that were given, and no others."""
    fields: dict[str, tuple[str, Any]] = {
        "valid_from": ("from_s", terms.valid_from and terms.valid_from.timestamp()),
        "valid_until": ("until_s", terms.valid_until and terms.valid_until.timestamp()),
        "doors": ("doors", None if terms.doors is None else tuple(dict.fromkeys(terms.doors))),
        "companions": ("companions", terms.companions),
        "longer": ("longer", terms.longer),
    }
    return old._replace(**dict(field for given, field in fields.items() if given in terms.model_fields_set))
