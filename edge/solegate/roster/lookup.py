"""Finding the guest whom a command means."""

import secrets
from dataclasses import dataclass

from solegate.errors import ErrorCode, Refused
from solegate.roster.guest import Changes, Guest
from solegate.roster.record import KEY
from solegate.roster.roster import MAX_GUESTS, Roster, fold
from solegate.roster.tags import is_same_tag

MOST_LISTED = 5


@dataclass(frozen=True)
class Who:
    """What a command says of its guest. All that it says must fit one guest."""

    guest: str | None = None  # a name or a key
    customer: str | None = None
    wristband: str | None = None

    @property
    def key(self) -> str | None:
        return self.guest if self.guest and KEY.fullmatch(self.guest) else None

    @property
    def name(self) -> str | None:
        return None if self.key else self.guest

    @property
    def is_only_a_name(self) -> bool:
        return not (self.key or self.customer or self.wristband)

    def fits(self, guest: Guest) -> bool:
        return (
            self.key in (None, guest.key)
            and (self.name is None or fold(self.name) == fold(guest.name))
            and self.customer in (None, guest.customer)
            and (self.wristband is None or is_same_tag(self.wristband, guest.label("wristband")))
        )


@dataclass(frozen=True)
class Target:
    """The guest whom a command changes. One who is new is not in the roster until the change is written."""

    key: str
    name: str
    guest: Guest | None
    first_facts: Changes  # of one who is new


def matching(roster: Roster, who: Who) -> list[Guest]:
    return [guest for guest in _candidates(roster, who) if who.fits(guest)]


def find(roster: Roster, who: Who) -> Guest | None:
    """The one guest who is meant, or None if nobody has that name or customer id yet."""
    candidates = _candidates(roster, who)
    guests = [guest for guest in candidates if who.fits(guest)]
    if len(guests) > 1:
        keys = ", ".join(guest.key for guest in guests[:MOST_LISTED])
        raise Refused(
            ErrorCode.AMBIGUOUS_GUEST,
            f"{len(guests)} guests have that {_noun(who)}. See `solegate guests`, and give one's key: {keys}.",
        )
    if candidates and not guests:
        raise Refused(
            ErrorCode.UNKNOWN_GUEST,
            f"That {_noun(who)} is of guest {candidates[0].key}, whom the rest does not fit. "
            "Check the name, the customer id and the wristband.",
        )
    if who.key and not guests:
        raise Refused(
            ErrorCode.UNKNOWN_GUEST, "No guest has that key. They were erased, or have not yet reached this unit."
        )
    return guests[0] if guests else None


def require(roster: Roster, who: Who) -> Guest:
    if guest := find(roster, who):
        return guest
    raise Refused(ErrorCode.UNKNOWN_GUEST, f"No guest has that {_noun(who)}. `solegate guests` lists them.")


def find_or_new(roster: Roster, who: Who, namesake: bool = False) -> Target:
    """The guest who is meant, or a new one. With `namesake`, a name finds nobody."""
    guest = None if namesake and who.is_only_a_name else find(roster, who)
    if guest is None and (who.name is None or who.wristband):
        guest = require(roster, who)
    if guest and namesake:
        raise Refused(ErrorCode.CUSTOMER_TAKEN, f"Guest {guest.key} has that {_noun(who)}, so a new one cannot.")
    if guest:
        return Target(guest.key, guest.name, guest, {})
    if len(roster) >= MAX_GUESTS:
        raise Refused(
            ErrorCode.LIMIT, f"The site has {MAX_GUESTS:,} guests, which is the limit. Erase some who have left."
        )
    first_facts: Changes = {"name": str(who.name), "passes": ()}
    if who.customer:
        first_facts["customer"] = who.customer
    return Target(secrets.token_hex(16), first_facts["name"], None, first_facts)


def _candidates(roster: Roster, who: Who) -> list[Guest]:
    """Those whom the surest thing that was said points to."""
    if who.key:
        return [guest] if (guest := roster.guest(who.key)) else []
    if who.customer:
        return roster.customers(who.customer)
    return roster.wearers(who.wristband) if who.wristband else roster.named(who.name or "")


def _noun(who: Who) -> str:
    return "key" if who.key else "customer id" if who.customer else "wristband" if who.wristband else "name"
