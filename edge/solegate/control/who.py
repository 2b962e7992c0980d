"""From a command's arguments to the guest whom it means."""

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.arguments import AboutGuest
from solegate.roster.lookup import Who


def who_of(command: AboutGuest | commands.Enrol) -> Who:
    return checked(Who(command.guest, command.customer, command.wristband))


def checked(who: Who) -> Who:
    if who == Who():
        raise SolegateError("Say which guest, by name, key or customer id.")
    return who
