"""Talking to a unit of release 0.1, which must still take orders while a site is being updated."""

from typing import Any

from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.commands import Command
from solegate.roster.rules import Limits

# It has none of these, or would let a new guest in everywhere.
_NOT_FOR_IT = (
    *(commands.SetGuest, commands.ImportGuests, commands.EditPass, commands.SetSiteKey),
    *(commands.AssignWristband, commands.Enrol, commands.ShowModel, commands.GetModel, commands.SetModel),
    *(commands.SetRules, commands.ShowRules, commands.Suspend, commands.Report),
    *(commands.RollCall, commands.SetCount, commands.PlaceGuest),
    *(commands.Search, commands.Check, commands.ReadHistory, commands.ReadWristband, commands.Pressure),
    *(commands.Examine, commands.ReadLogs),
)
_NEW_ARGUMENTS = {"customer", "wristband", "learning", "ticket", *Limits.model_fields}


def for_old_unit(unit: str, command: Command[Any]) -> dict[str, Any]:
    """Translate the arguments for a unit of release 0.1. Raises if that release cannot do the command correctly."""
    arguments = command.arguments()
    if isinstance(command, commands.ReadJournal):  # it cannot choose rows, so the client does
        return {name: arguments[name] for name in arguments.keys() & {"id", "from_seq"}}
    if isinstance(command, _NOT_FOR_IT) or arguments.keys() & _NEW_ARGUMENTS:
        raise Refused(ErrorCode.WRONG_UNIT, f"{unit} runs Solegate 0.1, which cannot do that. Update it first.")
    if not isinstance(command, commands.SetConsent):
        arguments.pop("operator", None)
    return arguments
