"""Reading from every unit that answers, and keeping count of the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

from solegate.errors import SolegateError
from solegate_tools.client.errors import NOBODY, Unreachable
from solegate_tools.client.unit import UnitClient

T = TypeVar("T")


@dataclass
class Survey:
    units: list[UnitClient]
    left_out: dict[str, str] = field(default_factory=dict)  # by unit: the cause and the cure. It grows while reading.

    def stream(self, read: Callable[[UnitClient], Iterable[T]]) -> Iterator[T]:
        """Yield what each unit gives in turn. One that fails is left out from there on. If all fail, it is an error."""
        return chain.from_iterable(self.streams(read))

    def streams(self, read: Callable[[UnitClient], Iterable[T]]) -> list[Iterator[T]]:
        """As `stream`, with each unit's apart."""
        errors: list[SolegateError] = []

        def of(client: UnitClient) -> Iterator[T]:
            try:
                yield from read(client)
            except SolegateError as error:
                errors.append(error)
                self.left_out[client.unit] = str(error)
                if len(errors) == len(self.units):
                    raise errors[0] from None

        if not self.units:
            raise Unreachable(NOBODY)
        return [of(client) for client in self.units]

    def ask(self, read: Callable[[UnitClient], T]) -> dict[str, T]:
        """Return what each unit gives, by its name."""
        return dict(self.stream(lambda client: [(client.unit, read(client))]))
