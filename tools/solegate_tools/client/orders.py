"""Orders for the whole site: what each one demands of a unit, and how far one has got."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from solegate.protocol.commands import BlockWristband, Command, Erase, Lockdown, SetConsent, Status, Suspend
from solegate.protocol.messages import GuestInfo
from solegate.protocol.results import Confirmed
from solegate.roster.guest import PURPOSES
from solegate.roster.record import KEY
from solegate_tools.client.unit import UnitClient

GuestOrder = BlockWristband | Erase | SetConsent | Suspend
Order = Lockdown | GuestOrder
G = TypeVar("G", bound=GuestOrder)
_NAMING = {"guest", "customer", "wristband"}


@dataclass(frozen=True)
class Outcome:
    """Which units have confirmed an order. It stays in force, and reaches the others later."""

    confirmed: list[str]
    unconfirmed: list[str]
    others_unknown: bool = False  # it was given at a unit that cannot speak for the site
    guest_key: str = ""
    guest: GuestInfo | None = None  # as they were before it
    models: list[str] = field(default_factory=list)  # that were trained on an erased guest

    @property
    def is_complete(self) -> bool:
        return not (self.unconfirmed or self.others_unknown)


def naming(order: GuestOrder) -> dict[str, str]:
    """Pick out the arguments that say which guest is meant."""
    return order.model_dump(include=_NAMING, exclude_none=True)


def by_key(order: G, key: str) -> G:
    """Name the order's guest by key alone, which means the same person at every unit and in every release."""
    arguments = {name: value for name, value in order.arguments().items() if name not in _NAMING}
    return order.model_validate(arguments | {"guest": key})  # type: ignore[return-value]


def withdrawn(order: SetConsent) -> list[str]:
    return [purpose for purpose in PURPOSES if getattr(order, purpose) is False]


def is_safe_to_repeat(order: Order) -> bool:
    """Whether a late second copy is harmless: the order only forbids, and cannot come to mean another guest."""
    if isinstance(order, Lockdown):
        return order.on
    if isinstance(order, Suspend) and not order.on:
        return False
    if isinstance(order, SetConsent) and (order.recognition or order.learning or order.training):
        return False
    return bool(order.guest and KEY.fullmatch(order.guest))


def afresh(order: Order) -> Order:
    """Copy the order for another unit, with a new id and without any consent that it gives."""
    arguments: dict[str, Any] = order.arguments()
    kept = {name: value for name, value in arguments.items() if name != "id" and not (name in PURPOSES and value)}
    return order.model_validate(kept)


def give(unit: UnitClient, order: Order) -> Confirmed:
    command: Command[Any] = order
    result: Confirmed = unit.ask(command)
    return result


def obeys(unit: UnitClient, order: Order) -> bool:
    """Read from the unit whether it does as the order says. The order names its guest by key."""
    if isinstance(order, Lockdown):
        return unit.ask(Status()).lockdown == order.on
    guest = unit.guest(str(order.guest))
    if guest is None or isinstance(order, Erase):
        return guest is None
    if isinstance(order, Suspend):
        return guest.suspended == order.on
    if isinstance(order, BlockWristband):
        return guest.wristband is None or guest.wristband_blocked
    if order.recognition is False and (guest.strides or guest.scans):
        return False
    return not any(consent and consent.given for consent in (getattr(guest, each) for each in withdrawn(order)))
