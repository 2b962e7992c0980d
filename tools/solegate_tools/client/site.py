"""Reaching a site: from one of its units, or from a desk through the broker."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from solegate.config import Config, load_config
from solegate.protocol import results
from solegate.protocol.commands import Command, Lockdown, R, SetConsent
from solegate_tools.client.confirmation import Confirmation
from solegate_tools.client.errors import NOBODY, Unreachable
from solegate_tools.client.failover import Failover
from solegate_tools.client.local import LocalUnit
from solegate_tools.client.orders import Order, Outcome, by_key, give, is_safe_to_repeat, naming, withdrawn
from solegate_tools.client.survey import Survey
from solegate_tools.client.unit import UnitClient, operator_of

if TYPE_CHECKING:
    from solegate_tools.client.remote import RemoteUnits

T = TypeVar("T")
Wanted = Literal["any", "door", "reception", "named"]


class SiteClient:
    """A client of a whole site, for one thread at a time. It outlives restarts of the broker and of the units."""

    def __init__(self, config: Config, unit: str | None, stack: ExitStack) -> None:
        """With no `unit`, a unit's settings mean that unit, and a desk's mean whichever living unit fits."""
        self.config, self._named = config, unit
        self._way: UnitClient | RemoteUnits
        if config.unit and unit in (None, config.unit):
            self._way = UnitClient(config, config.unit, LocalUnit(config, stack))
        else:
            self._way = _remote_units(config, stack)

    @property
    def operator(self) -> str:
        return operator_of(self.config)

    def unit(self, wanted: Wanted = "any") -> UnitClient:
        """Choose a unit that has just answered. If any unit will do, reads and orders move to another when it fails."""
        if isinstance(units := self._way, UnitClient):
            return units
        if wanted == "any" and not self._named:
            return UnitClient(self.config, chosen := _best(units), Failover(units, chosen))
        chosen = self._named or units.only(None if wanted == "named" else wanted)
        units.status_of(chosen)
        return units.client(chosen)

    def at_any_unit(self, work: Callable[[UnitClient], T], repeatable: bool = True) -> T:
        """Do some work at one unit. If that fails and none was named, do it all again at another."""
        if isinstance(units := self._way, UnitClient) or self._named:
            return work(self.unit())
        return Failover(units, _best(units)).run(work, repeatable)

    def survey(self, faulty_too: bool = False) -> Survey:
        """Find the units that can be read. It is only one, unless we are a desk and named none."""
        if isinstance(units := self._way, UnitClient) or self._named:
            return Survey([self.unit()])
        statuses = units.liveness.roll_call(units.names())
        if not (everyone := units.names(statuses.values())):
            raise Unreachable(NOBODY)
        able = [unit for unit, status in statuses.items() if faulty_too or status.working["store"]] or list(statuses)
        left_out = {unit: _why_left_out(unit, unit in statuses) for unit in sorted(everyone - set(able))}
        return Survey([units.client(unit) for unit in able], left_out)

    def order(self, order: Order) -> Outcome:
        """Give an order to the whole site, and find out which units have it. Consent that is given needs only one."""
        confirmation = None if isinstance(self._way, UnitClient) else Confirmation(self._way)
        guest = None
        if not isinstance(order, Lockdown) and len(found := self.unit().guests(**naming(order))) == 1:
            guest, order = found[0], by_key(order, found[0].guest_key)
        origin, result = self.at_any_unit(lambda unit: (unit.unit, give(unit, order)), is_safe_to_repeat(order))
        outcome = replace(self._as_replied(origin, result), guest=guest)
        if isinstance(order, SetConsent) and not withdrawn(order):
            return replace(outcome, unconfirmed=[])
        if confirmation is None:
            is_apart = isinstance(result, results.Ordered) and result.only_here
            return replace(outcome, others_unknown=is_apart or (self.config.shares_roster and not result.confirmed))
        if not isinstance(order, Lockdown):
            order = by_key(order, outcome.guest_key)
        return confirmation.complete(order, origin, outcome)

    def _as_replied(self, origin: str, result: results.Confirmed) -> Outcome:
        retired = set(self.config.retired_units)
        return Outcome(
            confirmed=sorted({origin, *result.confirmed} - retired - set(result.unconfirmed)),
            unconfirmed=sorted(set(result.unconfirmed) - retired),
            guest_key=result.guest_key if isinstance(result, results.Changed) else "",
            models=result.models if isinstance(result, results.Erased) else [],
        )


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


def _remote_units(config: Config, stack: ExitStack) -> "RemoteUnits":
    from solegate_tools.client.broker import BrokerClient  # a command on a unit is spared paho
    from solegate_tools.client.remote import RemoteUnits

    return RemoteUnits(config, stack.enter_context(BrokerClient(config)))


def _best(units: "RemoteUnits") -> str:
    if chosen := units.best():
        return chosen
    raise Unreachable(NOBODY)


def _why_left_out(unit: str, answers: bool) -> str:
    if answers:
        return f"The store of {unit} is faulty. Run `solegate doctor`."
    return f"{unit} is offline. Check its power and network."
