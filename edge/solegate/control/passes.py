"""What a guest's passes become when a command gives, edits or replaces them. Every check of a pass is here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.arguments import MOST_PASSES, NamedPass, PassTerms
from solegate.roster.guest import Guest
from solegate.roster.passes import FIRST_ID, Pass, current
from solegate.runtime.clock import Clock
from solegate.site.known_units import KnownUnits

LONG_PAST_S = 12 * 3600  # an end before this is a mistyped date, and would have the guest's biometrics deleted
Passes = tuple[Pass, ...]


@dataclass(frozen=True)
class PassEditor:
    clock: Clock
    units: KnownUnits

    def replace(self, guest: Guest | None, terms: Sequence[PassTerms]) -> Passes:
        """These and no others. With none, the guest's passes end now, so that their biometrics still lapse."""
        held = guest.passes if guest else ()
        if not terms:
            return tuple(self._ended(each) for each in held)
        ids = [(each.id if isinstance(each, NamedPass) else None) or str(place) for place, each in enumerate(terms, 1)]
        if len(set(ids)) < len(ids):
            raise Refused(ErrorCode.INVALID_PASS, "Two passes have one id. Give each its own.")
        return tuple(self._checked(_with(Pass(id), each), held) for id, each in zip(ids, terms, strict=True))

    def add(self, guest: Guest | None, terms: PassTerms) -> Passes:
        """One more beside those that the guest has, unless one of them is the same."""
        held = _editable(guest)
        if "valid_until" not in terms.model_fields_set:
            raise Refused(ErrorCode.INVALID_PASS, "Say when the pass ends, with --until DATE or --until never.")
        return self._beside(held, _with(Pass(), terms))

    def edit(self, guest: Guest, command: commands.EditPass) -> Passes:
        held, given = _editable(guest), command.model_fields_set & PassTerms.model_fields.keys()
        if command.action == "add":
            return self.add(guest, command)
        if not held:
            if command.action == "end" or given.isdisjoint({"valid_from", "valid_until", "doors"}):
                raise Refused(ErrorCode.NO_PASS, "That guest has no pass. Give one with --until DATE or --until never.")
            return (self._checked(_with(Pass(command.pass_id or FIRST_ID), command), held),)
        old = self._meant(held, command)
        new = self._ended(old) if command.action == "end" else _with(old, command)
        if command.pass_id is None and self._is_renewal(old, new):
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
            meant = [each for each in held if begins_s and each.from_s == begins_s]
            meant = meant or [each for each in held if now_s < each.end_s] or [current(held, now_s) or held[0]]
        if len(meant) != 1:
            raise Refused(
                ErrorCode.INVALID_PASS,
                f"Say which pass with --id, or --add for one more. The guest has: {', '.join(p.id for p in held)}.",
            )
        return meant[0]

    def _is_renewal(self, old: Pass, new: Pass) -> bool:
        """Whether to put `new` in the place of `old` would lock out a guest who has only paid early."""
        now_s = self.clock.now_s()
        return old.start_s <= now_s < old.end_s and now_s < new.start_s and old.end_s < new.end_s

    def _beside(self, held: Passes, new: Pass) -> Passes:
        now_s = self.clock.now_s()
        if any(each == new._replace(id=each.id) for each in held):
            return held
        used = {each.id for each in held}
        new = self._checked(new._replace(id=next(str(n) for n in count(1) if str(n) not in used)), held)
        unspent = [each for each in held if now_s < each.end_s]
        if len(unspent) >= MOST_PASSES:
            raise Refused(ErrorCode.LIMIT, f"That guest has {MOST_PASSES} passes, which is the limit. End one first.")
        return (*unspent, new)

    def _ended(self, old: Pass) -> Pass:
        now_s = round(self.clock.now_s() - 0.0005, 3)  # down to what a message can show
        if old.end_s <= now_s:
            return old
        return old._replace(from_s=old.from_s if old.start_s < now_s else None, until_s=now_s)

    def _checked(self, new: Pass, held: Passes) -> Pass:
        """Only what is new is checked, so that a guest can be sent again as they are."""
        if new.end_s <= new.start_s:
            raise Refused(ErrorCode.INVALID_PASS, "The pass would end before it begins. Check --from and --until.")
        if new.end_s < self.clock.now_s() - LONG_PAST_S and new.until_s not in [each.until_s for each in held]:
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
