"""From a command's arguments to the guest whom it means, and what a name alone is not enough for."""

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol import commands
from solegate.protocol.arguments import AboutGuest
from solegate.roster.guest import Changes, Guest
from solegate.roster.lookup import Who
from solegate.roster.tags import is_same_tag


def who_of(command: AboutGuest | commands.Enrol) -> Who:
    return checked(Who(command.guest, command.customer, command.wristband))


def checked(who: Who) -> Who:
    if who == Who():
        raise SolegateError("Say which guest, by name, key or customer id.")
    return who


def check_name_is_enough(who: Who, guest: Guest | None, changes: Changes, now_s: float, enrols: bool = False) -> None:
    """Refuse a command that found its guest by name alone, if it may be meant for a new guest of the same name.

    A namesake would take the guest's wristband, or come in on the guest's pass.
    """
    if guest is None or not who.is_only_a_name:
        return
    worn, given = guest.wristband, changes.get("wristband")
    changes_wristband = "wristband" in changes and not is_same_tag(given and given.id, worn and worn.id)
    if changes_wristband and worn and not worn.blocked:
        has = "a working wristband"
    elif changes.get("passes", guest.passes) != guest.passes and any(now_s < each.end_s for each in guest.passes):
        has = "another pass"
    elif "groups" in changes and guest.passes:
        has = "a pass"
    elif guest.customer and (enrols or changes_wristband):
        has = "a customer id"
    else:
        return
    raise Refused(
        ErrorCode.NAME_NOT_ENOUGH,
        f"A guest of that name has {has}. For another person of that name, say --new. "
        f"For that same guest, give their customer id or their key, {guest.key}.",
    )
