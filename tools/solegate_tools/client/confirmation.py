"""Seeing to it, from a desk, that every unit has an order or is named."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from solegate.errors import SolegateError
from solegate.protocol.commands import Erase, Lockdown, Suspend
from solegate.protocol.messages import Status
from solegate_tools.client.orders import Order, Outcome, afresh, give, obeys

if TYPE_CHECKING:
    from solegate_tools.client.remote import RemoteUnits

SPREAD_S = 2  # for the order to arrive by itself, which spares the journal a second one
READ_AGAIN_S = 0.05
PROMPT_S = 0.5


class Confirmation:
    """Finds out which units obey an order. Make it before giving the order, to note where each journal stood."""

    def __init__(self, units: "RemoteUnits") -> None:
        self._units = units
        units.broker.take_arrivals()
        self._seq_before = {unit: status.last_seq for unit, status in units.broker.units.items() if status}
        for unit in units.broker.online:  # so that the wait for a dead unit runs beside the order
            units.liveness.probe_if_quiet(unit, 0)

    def complete(self, order: Order, origin: str, replied: Outcome) -> Outcome:
        """Check each answering unit other than `origin`, and give the order to any that lacks it."""
        confirmed, statuses = set(replied.confirmed), dict[str, Status]()
        with suppress(SolegateError):  # the order stands without the broker, and the rest are named
            for statuses in self._roll_calls(origin, confirmed):
                confirmed |= self._bring_into_line(order, origin, statuses, statuses.keys() - confirmed)
        everyone = self._units.names(statuses.values()) | set(replied.unconfirmed)
        models = set(replied.models)
        if isinstance(order, Erase):
            models |= {model for unit in confirmed for model in self._models_at(unit, replied.guest_key)}
        unconfirmed = sorted(everyone - confirmed)
        return replace(replied, confirmed=sorted(confirmed), unconfirmed=unconfirmed, models=sorted(models))

    def _roll_calls(self, origin: str, confirmed: set[str]) -> Iterator[dict[str, Status]]:
        """Yield first the units that answer at once, then all that answer, so that a dead unit delays no other."""
        roll_call, asked = self._units.liveness.roll_call, self._units.names() - confirmed | {origin}
        yield (prompt := roll_call(asked, lambda _, waited_s: waited_s > PROMPT_S))
        if late := asked - prompt.keys() - confirmed:
            yield prompt | roll_call(late)

    def _bring_into_line(self, order: Order, origin: str, statuses: Mapping[str, Status], units: set[str]) -> set[str]:
        """Give the order to the units that lack it, and return those that then obey."""
        key = statuses[origin].site_key if origin in statuses else None
        deadline = time.monotonic() + SPREAD_S
        deaf = {unit for unit in units if not key or statuses[unit].site_key != key}
        twins = {unit for unit in units if any(fault.part == "name" for fault in statuses[unit].faults)}
        obeying = set()
        for unit in [*sorted(deaf), *sorted(units - deaf)]:
            with suppress(SolegateError):
                if self._comes_to_obey(unit, order, 0 if unit in deaf else deadline) or self._give(unit, order, origin):
                    obeying.add(unit)
        return obeying - twins  # of two units under one name, only one has answered

    def _comes_to_obey(self, unit: str, order: Order, deadline: float) -> bool:
        while not obeys(self._units.client(unit), order):
            if time.monotonic() > deadline:
                return False
            self._units.broker.wait(lambda: False, READ_AGAIN_S)
        return True

    def _give(self, unit: str, order: Order, origin: str) -> bool:
        """Give the order directly. The end of a lockdown or a suspension is not passed on if a newer one stands."""
        if isinstance(order, Lockdown | Suspend) and not order.on and not obeys(self._units.client(origin), order):
            return False
        client = self._units.client(unit)
        with suppress(SolegateError):  # it may have got the order meanwhile, and reading tells
            give(client, afresh(order))
        return obeys(client, order)

    def _models_at(self, unit: str, key: str) -> Iterator[str]:
        """Read from the unit's `erased` event which models it knows to be trained on the guest."""
        if unit in self._seq_before:
            with suppress(SolegateError):
                for message in self._units.client(unit).journal(self._seq_before[unit] + 1):
                    if message.get("type") == "erased" and message["detail"]["key"] == key:
                        yield from message["detail"]["models"]
                        return
