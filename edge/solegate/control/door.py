"""Handlers of the commands that work the door."""

from solegate.control.call import Call
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.results import Changed, Done, Ordered


def open_door(command: commands.Open, call: Call) -> Done:
    keeper = _doorkeeper(call)
    keeper.open(command.people, command.longer, keeper.now_s(), "command")
    return Done()


def claim(command: commands.Claim, call: Call) -> Changed:
    guest = call.unit.writer.roster.require(command.guest)
    keeper = _doorkeeper(call)
    if not any(guest[modality] for modality in call.unit.writer.keepers):
        raise SolegateError("This door has nothing to check that guest's feet against. Use a wristband, or `open`.")
    if wait_s := keeper.claim(guest):
        raise SolegateError(f"Too many tries have failed on this guest's claim. Wait {wait_s:.0f} s.")
    return Changed(guest_key=guest.key)


def scan(_command: commands.Scan, call: Call) -> Done:
    _doorkeeper(call)
    if call.unit.scan_judge is None:
        raise SolegateError("This unit has no scanner, or no model that knows soles.")
    call.unit.scan_judge.start()
    return Done()


def lockdown(command: commands.Lockdown, call: Call) -> Ordered:
    call.unit.writer.set_lockdown(command.on, call.unit.is_apart)
    return Ordered(only_here=call.unit.is_apart)


def _doorkeeper(call: Call) -> Doorkeeper:
    call.require_running()
    call.unit.doorkeeper.check_not_refusing()
    return call.unit.doorkeeper
