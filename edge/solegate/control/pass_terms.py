"""From what a command says of a pass to the pass: a ticket's terms first, and then those that were given."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from solegate.errors import ErrorCode, Refused
from solegate.protocol.arguments import PassTerms
from solegate.roster.durations import UNLIMITED, read_duration_s, read_validity
from solegate.roster.passes import Pass
from solegate.roster.roster import fold
from solegate.roster.rules import Limits, Ticket
from solegate.runtime.clock import Clock
from solegate.visits.current_rules import CurrentRules
from solegate.visits.names import ticket_meant, zone_meant

# For each argument, the field of a pass that it sets and how. A null lifts the limit.
_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "valid_from": ("from_s", lambda time: time.timestamp()),
    "valid_until": ("until_s", lambda time: time.timestamp()),
    "doors": ("doors", lambda doors: tuple(dict.fromkeys(doors))),
    "companions": ("companions", int),
    "longer": ("longer", bool),
    "zones": ("zones", tuple),
    "hours": ("hours", tuple),
    "lasts": ("lasts_s", read_duration_s),
    "visits": ("visits", int),
    "stay": ("stay_s", read_duration_s),
}


@dataclass(frozen=True)
class PassMaker:
    rules: CurrentRules
    clock: Clock

    def make(self, pass_id: str, terms: PassTerms, is_named: bool, held: Pass | None = None) -> Pass:
        """A new pass, or the one that is `held` under that id as the terms now describe it.

        One whose id `is_named` by the sender is counted under that id. So sending it again fills no card up.
        """
        if held and fold(held.ticket or "") != fold(terms.ticket or ""):
            held = None  # the id has come to mean another ticket
        base = Pass(pass_id)
        if terms.ticket:
            keeps_its_start = held and (terms.valid_from is None or terms.valid_from.timestamp() == held.from_s)
            base = held if held and keeps_its_start else self._sold(pass_id, terms)
        serial = f"{pass_id} {base.ticket or ''}".strip() if is_named else None
        return self.edit(base._replace(serial=(held and held.serial) or serial), terms, held)

    def edit(self, old: Pass, terms: PassTerms, held: Pass | None = None) -> Pass:
        """The pass with the terms that were given, and no others changed. Zones that it has already are not checked."""
        new = _with(old, terms, terms.model_fields_set)
        if new.needs_rules and not old.needs_rules:
            self.rules.require()
        if new.zones and new.zones != (held or old).zones:
            rules, _ = self.rules.require()
            new = new._replace(zones=tuple(sorted({zone_meant(rules, zone) for zone in new.zones})))
        return new._replace(serial=(new.serial or new_serial()) if new.lasts_s or new.visits else None)

    def _sold(self, pass_id: str, terms: PassTerms) -> Pass:
        rules, time = self.rules.require()
        name = ticket_meant(rules, str(terms.ticket))
        ticket, now_s = rules.tickets[name], self.clock.now_s()
        sold = _with(Pass(pass_id, ticket=name), ticket, set(Ticket.model_fields))
        if validity := read_validity(ticket.valid_for or UNLIMITED):
            if terms.valid_from is None and not self.clock.is_known:
                raise Refused(ErrorCode.WRONG_UNIT, "This unit does not know the time. Say when the ticket begins.")
            from_s = terms.valid_from.timestamp() if terms.valid_from else now_s
            return sold._replace(until_s=time.valid_until_s(from_s, validity))
        return sold


def new_serial() -> str:
    return f"#{secrets.token_hex(4)}"  # no id can look like this


def is_counted(terms: PassTerms) -> bool:
    """Whether the terms give a pass an end without a date."""
    return bool(terms.ticket or terms.lasts or terms.visits)


def _with(old: Pass, terms: Limits, given: set[str]) -> Pass:
    said = ((_FIELDS[name], getattr(terms, name)) for name in given & _FIELDS.keys())
    fields: dict[str, Any] = {field: None if value is None else convert(value) for (field, convert), value in said}
    return old._replace(**fields)
