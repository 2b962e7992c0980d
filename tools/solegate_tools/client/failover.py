"""Going on at another unit when the chosen one fails."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from solegate.errors import ErrorCode, SolegateError
from solegate.protocol import commands
from solegate.protocol.commands import Command, R
from solegate_tools.client.errors import OutcomeUnknown, Unreachable
from solegate_tools.client.orders import Order, is_safe_to_repeat
from solegate_tools.client.unit import OnProgress, UnitClient

if TYPE_CHECKING:
    from solegate_tools.client.remote import RemoteUnits

T = TypeVar("T")
MOST_TRIES = 4
_UNIT_FAULTS = (ErrorCode.STORE_FAULT, ErrorCode.INTERNAL, ErrorCode.BUSY)  # it changed nothing, and another may do


class Failover:
    """Sends commands to one unit until it fails, so that what was written there is also what is read back."""

    def __init__(self, units: "RemoteUnits", first: str) -> None:
        self._units, self._first, self._current = units, first, first

    def __call__(self, command: Command[R], on_progress: OnProgress) -> R:
        """Send a command. Only an order or a read is sent again, to another unit, if the first fails."""
        if _suits_any_unit(command):
            return self.run(lambda unit: unit.send(command, on_progress), _may_repeat(command))
        return self._units.client(self._first).send(command, on_progress)

    def run(self, work: Callable[[UnitClient], T], repeatable: bool = True) -> T:
        """Do the work at one unit after another, until one does it. Work that may have been done must be repeatable."""
        errors: list[SolegateError] = []
        faulty: set[str] = set()
        for _ in range(MOST_TRIES):
            try:
                return work(self._units.client(self._current))
            except SolegateError as error:
                if error.code in _UNIT_FAULTS:
                    faulty.add(self._current)
                elif not isinstance(error, Unreachable) or (isinstance(error, OutcomeUnknown) and not repeatable):
                    raise
                errors.append(error)
            if not self._move_on(faulty):
                break
        raise next((error for error in errors if isinstance(error, OutcomeUnknown)), errors[0])

    def _move_on(self, faulty: set[str]) -> bool:
        """Choose a unit again. It may be the same unit, if only the broker was away."""
        try:
            chosen = self._units.best(but=faulty)
        except Unreachable:
            return False
        self._current = chosen or self._current
        return chosen is not None


def _suits_any_unit(command: Command[Any]) -> bool:
    of_guests = commands.Guests | commands.Search | commands.Check
    return isinstance(command, of_guests | commands.ShowRules | commands.RollCall | commands.Report | Order)


def _may_repeat(command: Command[Any]) -> bool:
    return command.reads_only or (isinstance(command, Order) and is_safe_to_repeat(command))
