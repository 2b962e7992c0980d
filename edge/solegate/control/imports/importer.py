"""Bringing one guest at a time into line with their rows, by the rules of `set_guest`.

A dry run writes nothing, so no decision here may depend on what was written for an earlier guest.
"""

from dataclasses import dataclass, field
from typing import Any

from solegate.control.guests import GuestHandlers
from solegate.control.imports.listing import Listing, Owner, wearer_of
from solegate.control.imports.passes import as_argument, join
from solegate.control.imports.report import Report
from solegate.control.imports.rows import BadCell, GuestRow
from solegate.control.passes import Passes
from solegate.errors import ErrorCode, Refused
from solegate.protocol.arguments import MOST_PASSES, GuestFields
from solegate.protocol.imports import Column, ImportFields, NoteCode
from solegate.roster.guest import Guest
from solegate.roster.roster import MAX_GUESTS
from solegate.roster.tags import is_same_tag

Notes = list[tuple[NoteCode, str]]  # each with a guest's key


@dataclass
class Importer:
    guests: GuestHandlers
    command: ImportFields
    listing: Listing
    columns: set[Column]
    report: Report
    left_without: dict[str, int] = field(default_factory=dict)  # guests whose wristband was taken, and by which line
    _given_wristband: set[str] = field(default_factory=set)

    def import_guest(self, owner: Owner) -> None:
        """Import the good rows of one guest, and report the bad ones."""
        listed = self.listing.rows.get(owner, [])
        rows = [row for row in listed if self._is_good(owner, row)]
        if listed and not rows:
            return
        try:
            self._import(owner, rows, is_complete=len(rows) == len(listed) and owner not in self.listing.incomplete)
        except Refused as error:
            if not rows:
                self.report.ended -= 1
            for row in rows or [self.listing.ended[owner]]:
                self.report.refuse(row.line, error)

    def _is_good(self, owner: Owner, row: GuestRow) -> bool:
        try:
            self.listing.check_agrees(owner, row)
            self._check_doors(row)
        except Refused as error:
            self.report.refuse(row.line, error)
            return False
        return True

    def _check_doors(self, row: GuestRow) -> None:
        """Check one row's doors. Left to `plan`, an unknown door would fail all the guest's rows, and be quoted."""
        if row.terms and row.terms.doors and not (known := self.guests.passes.units.doors) >= set(row.terms.doors):
            doors = ", ".join(sorted(known)) or "none yet"
            raise BadCell("doors", f"No such door has been online. The doors are: {doors}.", ErrorCode.UNKNOWN_DOOR)

    def _import(self, owner: Owner, rows: list[GuestRow], is_complete: bool) -> None:
        first = rows[0] if rows else self.listing.ended[owner]
        name = next((row.name for row in rows if row.name), None)
        wristband = next((row.wristband for row in rows if row.wristband), None)
        guest = self._find(owner, name or first.name, wristband or first.wristband)
        if guest is None and not rows:  # erased since the file was read
            return
        notes: Notes = []
        fields: dict[str, Any] = {"guest": guest.key} if guest else self._new_guest(name)
        if owner.customer:
            fields["customer"] = owner.customer
        if wristband and self._may_give(wristband, guest, notes):
            fields["wristband"] = wristband
        if (passes := self._passes(owner, guest, rows, is_complete, notes)) is not None:
            fields["passes"] = [as_argument(each) for each in passes]
        self._save(GuestFields(name=name, **fields), passes or (), first.line)
        for code, key in notes:
            self.report.note(code, first.line, key)
        for row in rows:
            self._note_what_is_unsaid(row)

    def _find(self, owner: Owner, name: str | None, wristband: str | None) -> Guest | None:
        """The guest with that customer id, or else one with no id whom both name and wristband fit."""
        roster = self.guests.writer.roster
        if owner.customer and (found := roster.customers(owner.customer)):
            if len(found) > 1:
                keys = f"{found[0].key} and {found[1].key}"
                raise BadCell("customer", f"Guests {keys} have this id. Change one's.", ErrorCode.AMBIGUOUS_GUEST)
            return found[0]
        guest = wearer_of(roster, name, wristband)
        return guest if guest and not guest.customer else None

    def _new_guest(self, name: str | None) -> dict[str, Any]:
        if name is None:
            raise BadCell("name", "No guest has this customer id, and a new one needs a name.", ErrorCode.UNKNOWN_GUEST)
        unwritten = self.report.created if self.command.dry_run else 0
        if len(self.guests.writer.roster) + unwritten >= MAX_GUESTS:
            raise Refused(ErrorCode.LIMIT, f"The site is at its limit of {MAX_GUESTS:,} guests. Erase some who left.")
        return {"new": True}

    def _may_give(self, number: str, guest: Guest | None, notes: Notes) -> bool:
        """Whether to give the wristband. The file may be older than the desk's change, and name one that was lost."""
        worn, replace = guest.wristband if guest else None, self.command.replace_wristbands
        if guest and worn:
            if is_same_tag(worn.id, number):
                return False
            # To replace a blocked wristband forgets the block, and another row would then get it in working order.
            if not replace or (worn.blocked and self.listing.spelling_of(worn.id) in self.listing.first_to_list):
                notes.append(("wristband_kept", guest.key))
                return False
        for other in self.guests.writer.roster.wearers(number):
            if other.wristband and other.wristband.blocked:
                raise BadCell("wristband", f"This wristband of guest {other.key} is blocked. Assign it at the desk.")
            if not replace and Owner(other.customer) in self.listing.with_wristband:
                notes.append(("wristband_kept", other.key))
                return False
        return True

    def _passes(
        self, owner: Owner, guest: Guest | None, rows: list[GuestRow], is_complete: bool, notes: Notes
    ) -> Passes | None:
        """All the guest's passes from now on, or None if they stay as they are."""
        listed = [row.terms for row in rows if row.terms]
        if not listed and owner not in self.listing.ended:
            return None
        if guest and guest.has_unreadable_pass:
            raise Refused(ErrorCode.WRONG_UNIT, "This guest has a pass from a newer Solegate. Update this unit.")
        held = guest.passes if guest else ()
        add = self.command.add or not is_complete or len(listed) < len(rows)
        passes, keeps_other = join(held, listed, self.guests.clock.now_s(), add)
        if len(passes) > MOST_PASSES:
            raise Refused(ErrorCode.LIMIT, f"This guest would have over {MOST_PASSES} passes, which is the limit.")
        if guest and keeps_other:
            notes.append(("pass_kept", guest.key))
        if guest and passes != held and self.guests.passes.takes_away(held, passes):
            notes.append(("pass_withdrawn", guest.key))
        return None if passes == held else passes

    def _save(self, fields: GuestFields, passes: Passes, line: int) -> None:
        target, changes = self.guests.plan(fields)
        if planned := changes.get("passes"):  # an argument cannot say under which serial a pass is counted
            changes["passes"] = tuple(
                each._replace(serial=ours.serial) for each, ours in zip(planned, passes, strict=True)
            )
        if wristband := changes.get("wristband"):
            self._given_wristband.add(target.key)
            self.left_without.pop(target.key, None)
            for other in self.guests.writer.roster.wearers(wristband.id):
                if other.key not in self._given_wristband:
                    self.left_without[other.key] = line
        if target.guest and not changes:
            self.report.unchanged += 1
            return
        if not self.command.dry_run:
            self.guests.save(target, changes, self.command.operator)
        if target.guest:
            self.report.updated += 1
        else:
            self.report.created += 1

    def _note_what_is_unsaid(self, row: GuestRow) -> None:
        if row.terms is None:
            self.report.note("no_pass", row.line)
            return
        if row.terms.from_s is None and "from" in self.columns:
            self.report.note("no_start", row.line)
        if row.terms.doors is None and row.terms.zones is None and "doors" not in self.columns:
            self.report.note("every_door", row.line)
