"""One unit, however it is reached."""

import getpass
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from solegate.config import Config
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.arguments import ByOperator
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import GuestInfo, Progress
from solegate.protocol.results import Page
from solegate.protocol.transit import Transit
from solegate.site_time import SiteTime
from solegate_tools.client.arguments import build

P = TypeVar("P", bound=Page)
OnProgress = Callable[[Progress], object]


class Send(Protocol):
    def __call__(self, command: Command[R], on_progress: OnProgress) -> R: ...


def operator_of(config: Config) -> str:
    return config.operator or getpass.getuser()


@dataclass(frozen=True)
class UnitClient:
    config: Config
    unit: str
    send: Send

    @property
    def transit(self) -> Transit:
        return Transit(self.config, self.unit)

    @property
    def operator(self) -> str:
        return operator_of(self.config)

    def ask(self, command: Command[R], on_progress: OnProgress = lambda _: None) -> R:
        """Send a command in our operator's name, and return its result. An error is raised, with its code."""
        if isinstance(command, ByOperator) and "operator" not in command.model_fields_set:
            return self.send(command.model_copy(update={"operator": self.operator}), on_progress)
        return self.send(command, on_progress)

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

    def guests(self, **who: str) -> list[GuestInfo]:
        """Everyone, or those who fit `guest`, `customer` and `wristband`."""
        if who:
            return self.ask(build(commands.Guests, **who)).guests
        return [guest for _, page in self.pages(commands.Guests) for guest in page.guests]

    def guest(self, key: str) -> GuestInfo | None:
        return next(iter(self.guests(guest=key)), None)

    def key_of(self, **who: str) -> str:
        """The key of the one guest who fits."""
        keys = [guest.guest_key for guest in self.guests(**who)]
        if len(keys) > 1:
            raise Refused(ErrorCode.AMBIGUOUS_GUEST, f"{len(keys)} guests fit. Give one's key: {', '.join(keys[:5])}.")
        if not keys:
            raise Refused(ErrorCode.UNKNOWN_GUEST, "No guest fits that. `solegate guests` lists them.")
        return keys[0]

    def site_time(self) -> SiteTime | None:
        """The site's time zone and days, if it has rules and the unit can tell them."""
        with suppress(Refused):
            if rules := self.ask(commands.ShowRules()).rules:
                return SiteTime.of(rules)
        return None

    def journal(self, from_seq: int = 1, **only: object) -> Iterator[dict[str, Any]]:
        while messages := self.ask(build(commands.ReadJournal, from_seq=from_seq, **only)).messages:
            yield from messages
            from_seq = messages[-1]["seq"] + 1
