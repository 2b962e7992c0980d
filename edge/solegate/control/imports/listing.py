"""The whole file's rows, gathered by guest before anything is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from solegate.control.imports.rows import BadCell, GuestRow
from solegate.errors import ErrorCode, Refused
from solegate.protocol.arguments import MOST_PASSES
from solegate.roster.guest import Guest
from solegate.roster.lookup import Who, matching
from solegate.roster.roster import Roster, fold
from solegate.roster.tags import index_keys, is_same_tag


class Owner(NamedTuple):
    """Whose a row is: a customer id, or else the wristband that finds them."""

    customer: str | None
    wristband: str | None = None


@dataclass
class Listing:
    roster: Roster
    rows: dict[Owner, list[GuestRow]] = field(default_factory=dict)  # those that have not ended
    ended: dict[Owner, GuestRow] = field(default_factory=dict)  # the first that has, of guests whom the site knows
    incomplete: set[Owner] = field(default_factory=set)  # one of their rows is bad, so the rest are not all they have
    with_wristband: set[Owner] = field(default_factory=set)
    first_to_list: dict[str, tuple[Owner, int]] = field(default_factory=dict)  # by wristband, with the line
    second_to_list: dict[str, int] = field(default_factory=dict)  # by wristband: the line of another guest
    _spellings: dict[str, list[str]] = field(default_factory=dict)  # of `first_to_list`, by their index keys

    def spelling_of(self, wristband: str) -> str:
        """The number as the first row to list that wristband has it."""
        listed = (each for key in index_keys(wristband) for each in self._spellings.get(key, ()))
        return next((each for each in listed if is_same_tag(each, wristband)), wristband)

    def add(self, row: GuestRow) -> None:
        """Note a row. One that has ended claims no wristband, since wristbands are handed out again."""
        owner, is_known = self._owner(row)
        if row.ended:
            if is_known:
                self.ended.setdefault(owner, row)
            return
        if not row.customer and not is_known:
            self._check_is_new(row)
        if len(rows := self.rows.setdefault(owner, [])) >= MOST_PASSES:
            raise Refused(ErrorCode.LIMIT, f"This guest has {MOST_PASSES} rows already, which is the limit.")
        rows.append(row)
        if row.wristband:
            self.with_wristband.add(owner)
            if (number := self.spelling_of(row.wristband)) not in self.first_to_list:
                for key in index_keys(number):
                    self._spellings.setdefault(key, []).append(number)
            if self.first_to_list.setdefault(number, (owner, row.line))[0] != owner:
                self.second_to_list.setdefault(number, row.line)

    def note_bad_row(self, customer: str | None, wristband: str | None) -> None:
        self.incomplete.add(Owner(customer) if customer else Owner(None, wristband))
        if not customer and wristband:
            self.incomplete.update(Owner(guest.customer) for guest in self.roster.wearers(wristband))

    def check_agrees(self, owner: Owner, row: GuestRow) -> None:
        """Refuse a row that another contradicts. Nothing says which is right, so both are bad."""
        if row.wristband and (number := self.spelling_of(row.wristband)) in self.second_to_list:
            first_owner, first_line = self.first_to_list[number]
            line = self.second_to_list[number] if owner == first_owner else first_line
            raise BadCell("wristband", f"Line {line} gives this wristband to another guest. Take it out of one.")
        for other in self.rows[owner]:
            if row.wristband and other.wristband and not is_same_tag(row.wristband, other.wristband):
                raise BadCell("wristband", f"Line {other.line} gives this guest another wristband. Keep one.")
            if row.name and other.name and row.name != other.name and fold(row.name) != fold(other.name):
                raise BadCell("name", f"Line {other.line} has this guest under another name. Give each their own id.")

    def _owner(self, row: GuestRow) -> tuple[Owner, bool]:
        """Whose the row is, and whether the site has that guest."""
        if row.customer:
            return Owner(row.customer), bool(self.roster.customers(row.customer))
        guest = wearer_of(self.roster, row.name, row.wristband)
        return Owner(guest.customer) if guest and guest.customer else Owner(None, row.wristband), guest is not None

    def _check_is_new(self, row: GuestRow) -> None:
        """Refuse a row with no customer id if its name or wristband is known: it could duplicate a guest."""
        if not (row.name and row.wristband):
            raise BadCell(
                "customer", "Give a customer id, or else both a name and a wristband.", ErrorCode.NAME_NOT_ENOUGH
            )
        if others := self.roster.wearers(row.wristband) or self.roster.named(row.name):
            raise BadCell(
                "customer",
                f"Guest {others[0].key} has this name or this wristband, but not both. Give a customer id.",
                ErrorCode.NAME_NOT_ENOUGH,
            )


def wearer_of(roster: Roster, name: str | None, wristband: str | None) -> Guest | None:
    """The one guest who has both that name and that wristband."""
    guests = matching(roster, Who(name, None, wristband)) if name and wristband else []
    return guests[0] if len(guests) == 1 else None
