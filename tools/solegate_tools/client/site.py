"""Reaching a site: from one of its units, or from a desk through the broker."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from solegate.config import Config, load_config
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.commands import Command, R
from solegate_tools.client.local import LocalUnit
from solegate_tools.client.unit import UnitClient

if TYPE_CHECKING:
    from solegate_tools.client.broker import BrokerClient

Wanted = Literal["any", "door", "reception", "named"]
CATCH_UP_S = 10  # for a unit that has just connected
CONFIRM_S = 5


@dataclass(frozen=True)
class Erasure:
    key: str
    confirmed: list[str]
    unconfirmed: list[str] | None  # None if this unit cannot tell
    models: list[str]  # that were trained on the guest


class SiteClient:
    def __init__(self, config: Config, unit: str | None, stack: ExitStack) -> None:
        """With no `unit`, a unit's settings mean that unit, and a desk's mean whichever online unit fits."""
        self.config, self._named = config, unit
        self._local: UnitClient | None = None
        if config.unit and unit in (None, config.unit):
            self._local = UnitClient(config, config.unit, LocalUnit(config, stack))
        self._broker = None if self._local else stack.enter_context(_broker_client(config))

    def unit(self, wanted: Wanted = "any") -> UnitClient:
        if self._local:
            return self._local
        assert self._broker
        chosen = self._named or _choose(self._broker, self.config, wanted)
        if chosen not in self._broker.online:
            raise SolegateError(f"{chosen!a} is not online. {_who_is(self._broker)}")
        return self._remote(chosen)

    def every_unit(self, faulty_too: bool = False) -> tuple[list[UnitClient], list[str]]:
        """The units that can answer, and the names of the rest. It is only one, unless we are a desk and named none."""
        first = self.unit()
        if self._broker is None or self._named:
            return [first], []
        able = [unit for unit, status in self._broker.online.items() if faulty_too or status.working["store"]]
        able = able or [first.unit]
        return [self._remote(unit) for unit in able], sorted(self._broker.units.keys() - able)

    def erase(self, command: commands.Erase) -> Erasure:
        """Erase a guest, and wait briefly for every online unit to confirm."""
        heard: dict[str, dict[str, list[str]]] = defaultdict(dict)  # by guest and unit: the models trained on them

        def hear(sender: str, event: dict[str, Any]) -> None:
            if event.get("type") == "erased":
                heard[event["detail"]["key"]][sender] = event["detail"]["models"]

        unit, broker = self.unit(), self._broker
        if broker:
            broker.listen("event", hear)
        erased = unit.ask(command)
        confirmed = heard[erased.guest_key]
        confirmed[unit.unit] = erased.models
        unconfirmed: list[str] | None = None if self.config.site_key else []
        if broker:
            broker.wait(lambda: confirmed.keys() >= broker.online.keys(), CONFIRM_S)
            unconfirmed = sorted(broker.units.keys() - confirmed.keys())
        models = sorted({model for some in confirmed.values() for model in some})
        return Erasure(erased.guest_key, sorted(confirmed), unconfirmed, models)

    def _remote(self, unit: str) -> UnitClient:
        assert self._broker
        return UnitClient(self.config, unit, partial(self._broker.ask, unit))


@contextmanager
def connect(config: Path, unit: str | None = None) -> Iterator[SiteClient]:
    with ExitStack() as stack:
        yield SiteClient(load_config(config), unit, stack)


@contextmanager
def reach(config: Path, unit: str | None, wanted: Wanted = "any") -> Iterator[UnitClient]:
    with connect(config, unit) as site:
        yield site.unit(wanted)


def send(config: Path, unit: str | None, command: Command[R], wanted: Wanted = "any") -> R:
    with reach(config, unit, wanted) as client:
        return client.ask(command)


def _broker_client(config: Config) -> "BrokerClient":
    from solegate_tools.client.broker import BrokerClient  # a command on a unit is spared paho

    return BrokerClient(config)


def _choose(broker: "BrokerClient", config: Config, wanted: Wanted) -> str:
    if wanted == "any" and broker.online:
        key = cipher.fingerprint if (cipher := config.site_cipher) else None

        def merit(unit: str) -> tuple[object, ...]:
            status = broker.online[unit]
            is_sound = status.site_key == key, status.working["store"]
            knows_the_site = status.caught_up, 0 if status.caught_up else status.guests
            return *is_sound, *knows_the_site, status.protocol, bool(status.model), status.time

        broker.wait(lambda: any(s.caught_up or s.faults or not s.site_key for s in broker.online.values()), CATCH_UP_S)
        return max(broker.online, key=merit, default="")
    # A unit that is off may be the one that was meant, and the wrong door must never open.
    fitting = [unit for unit, status in broker.units.items() if not status or wanted in ("named", status.role)]
    if not broker.online:
        raise SolegateError(_who_is(broker))
    if len(fitting) != 1:
        raise SolegateError(f"Say which unit, with --unit. {_who_is(broker)}")
    return fitting[0]


def _who_is(broker: "BrokerClient") -> str:
    if broker.online:
        return f"Online: {', '.join(broker.online)}."
    return "No unit is online. Check their power and network."
