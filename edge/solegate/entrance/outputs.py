"""All that a door drives, as one: its relay and lights, its readers' lights, and a controller."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solegate.access.cards import Card
from solegate.door.door import Door
from solegate.door.lights import Signal
from solegate.door.reader import Reader

if TYPE_CHECKING:
    from solegate.door.osdp.controller import Controller


@dataclass(frozen=True)
class Outputs:
    """Passes each order on to the outputs that the door has. It may have none, and then only gives verdicts."""

    door: Door | None = None
    readers: Sequence[Reader] = ()
    controller: "Controller | None" = None

    @property
    def fault(self) -> str | None:
        return self.door.fault if self.door else None

    def unlock(self, longer: bool = False) -> None:
        if self.door:
            self.door.unlock(longer)

    def pulse(self, times: int) -> None:
        if self.door:
            self.door.pulse(times)

    def report(self, card: Card) -> None:
        if self.controller:
            self.controller.report(card)

    def signal(self, signal: Signal) -> None:
        for lights in (self.door, *self.readers):
            if lights:
                lights.signal(signal)
