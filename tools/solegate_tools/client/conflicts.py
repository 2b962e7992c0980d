"""Settling a conflict in favour of what holds now, which is to give that command once more."""

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.messages import GuestInfo
from solegate.roster.guest import PURPOSES
from solegate_tools.client.arguments import build
from solegate_tools.client.orders import Order, Outcome
from solegate_tools.client.site import SiteClient

Settlement = Order | commands.SetGuest | commands.EditPass | commands.AssignWristband


def settlement(guest: GuestInfo, fact: str) -> Settlement | None:
    """The command that settles a conflict by keeping the present value, or None if only a new value settles it."""
    key = guest.guest_key
    match fact:
        case "suspended":
            return commands.Suspend(guest=key, on=guest.suspended)
        case "groups":
            return commands.SetGuest(guest=key, groups=tuple(guest.groups))
        case "pass" if guest.passes:
            return commands.EditPass(guest=key, pass_id=guest.passes[0].id)
        case "wristband" if guest.wristband_blocked:
            return commands.BlockWristband(guest=key)
        case "wristband" if guest.wristband:
            return commands.AssignWristband(guest=key, wristband=guest.wristband)
        case purpose if purpose in PURPOSES:
            return build(commands.SetConsent, guest=key, **{purpose: getattr(guest, purpose).given})
    return None


def keep_as_it_is(site: SiteClient, guest: GuestInfo, fact: str) -> Outcome | None:
    """Settle one of a guest's conflicts. If that takes an order, return how far it has got."""
    if fact not in guest.conflicts or (command := settlement(guest, fact)) is None:
        raise SolegateError("That has changed meanwhile. Look at it again.")
    if isinstance(command, Order):
        return site.order(command)
    site.unit().ask(command)  # type: ignore[misc]
    return None
