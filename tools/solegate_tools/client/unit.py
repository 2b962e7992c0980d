"""Reaching a unit: over its socket if it runs here, in its store if it is stopped, and otherwise through the broker."""

import getpass
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from pydantic import ValidationError

from solegate.config import Config, load_config
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import Progress, Reply
from solegate.protocol.results import Page
from solegate.protocol.transit import Transit
from solegate.schema import explain
from solegate_tools.client import local_socket
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate_tools.client.broker import BrokerClient

C = TypeVar("C", bound=Command[Any])
P = TypeVar("P", bound=Page)
OnProgress = Callable[[Progress], object]
Wanted = Literal["any", "door", "reception", "named"]
CATCH_UP_S = 10  # for a unit that has just connected
TURN_S = 60  # for another command line that has the stopped unit's store


class Ask(Protocol):
    def __call__(self, command: Command[R], on_progress: OnProgress = ...) -> R: ...


@dataclass(frozen=True)
class UnitClient:
    config: Config
    unit: str
    ask: Ask
    desk: "BrokerClient | None" = None

    @property
    def transit(self) -> Transit:
        return Transit(self.config.site_cipher, self.unit, local=self.desk is None)

    @property
    def operator(self) -> str:
        return self.config.operator or getpass.getuser()

    def pages(self, kind: Callable[..., Command[P]]) -> Iterator[tuple[Command[P], P]]:
        """Each page, with the command that fetched it."""
        after: str | None = ""
        while after is not None:
            command = kind(after=after)
            page = self.ask(command)
            yield command, page
            after = page.next

    def sealed_parts(self, kind: type[commands.Backup | commands.Collect]) -> Iterator[list[bytes]]:
        return (self.transit.unwrap(command, page.sealed) for command, page in self.pages(kind))

    def with_captures(self, command: commands.Enrol, strides_and_scans: Iterable[bytes]) -> commands.Enrol:
        return command.model_copy(update={"captures": self.transit.wrap(command, strides_and_scans)})

    def name_of(self, key: str) -> str:
        return next((guest.guest for guest in self.ask(commands.Guests(guest=key)).guests), key)

    def everywhere(self, only: str | None, faulty_too: bool = False) -> list["UnitClient"]:
        """Every unit that can answer, if we are a desk and no unit was named. The rest are named on stderr."""
        if self.desk is None or only:
            return [self]
        able = [unit for unit, status in self.desk.online.items() if faulty_too or status.working["store"]]
        if not faulty_too and (others := sorted(self.desk.units.keys() - able)):
            print(f"Left out, being off or faulty: {printable(', '.join(others))}.", file=sys.stderr)
        return [UnitClient(self.config, unit, partial(self.desk.ask, unit), self.desk) for unit in able] or [self]


def build(kind: type[C], **arguments: object) -> C:
    """A command from what a person typed."""
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise SolegateError(explain(error, kind, "an argument")) from None


def send(config: Path, unit: str | None, command: Command[R], wanted: Wanted = "any") -> R:
    with reach(config, unit, wanted) as client:
        return client.ask(command)


@contextmanager
def reach(config_path: Path, unit: str | None, wanted: Wanted = "any") -> Iterator[UnitClient]:
    """With no `unit`, a unit's settings mean that unit, and a desk's mean whichever online unit is `wanted`."""
    config = load_config(config_path)
    if config.unit and unit in (None, config.unit):
        with ExitStack() as stack:
            yield UnitClient(config, config.unit, _Local(config, stack))
        return
    from solegate_tools.client.broker import BrokerClient

    with BrokerClient(config) as desk:
        chosen = unit or _choose(desk, config, wanted)
        if chosen not in desk.online:
            raise SolegateError(f"{chosen!a} is not online. {_who_is(desk)}")
        yield UnitClient(config, chosen, partial(desk.ask, chosen), desk)


def _choose(desk: "BrokerClient", config: Config, wanted: Wanted) -> str:
    if wanted == "any" and desk.online:
        key = cipher.fingerprint if (cipher := config.site_cipher) else None

        def merit(unit: str) -> tuple[bool, bool, bool, int, bool, str]:
            status = desk.online[unit]
            knows_the_site = status.caught_up, 0 if status.caught_up else status.guests
            return status.site_key == key, status.working["store"], *knows_the_site, bool(status.model), status.time

        desk.wait(lambda: any(s.caught_up or s.faults or not s.site_key for s in desk.online.values()), CATCH_UP_S)
        return max(desk.online, key=merit, default="")
    # A unit that is off may be the one that was meant, and the wrong door must never open.
    fitting = [unit for unit, status in desk.units.items() if not status or wanted in ("named", status.role)]
    if len(fitting) != 1 or not desk.online:
        raise SolegateError(f"{'Say which unit, with --unit. ' * bool(desk.online)}{_who_is(desk)}")
    return fitting[0]


def _who_is(desk: "BrokerClient") -> str:
    return f"Online: {', '.join(desk.online)}." if desk.online else "No unit is online. Check their power and network."


class _Local:
    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._config, self._stack = config, stack
        self._stopped: Callable[[Command[Any]], Reply] | None = None

    def __call__(self, command: Command[R], on_progress: OnProgress = lambda _: None) -> R:
        deadline = time.monotonic() + TURN_S
        while self._stopped is None:
            with suppress(local_socket.NotRunning):
                return local_socket.ask(self._config, command, on_progress)
            from solegate.service import stopped_unit
            from solegate.store.store import StoreBusy

            try:
                self._stopped = self._stack.enter_context(stopped_unit(self._config, command))
            except StoreBusy:  # the unit is starting, or another command has the store
                if time.monotonic() > deadline:
                    raise
        return local_socket.result_of(command, self._stopped(command))
