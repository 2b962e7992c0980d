"""Which value holds when one fact was changed at units that were apart."""

from collections.abc import Callable, Sequence
from typing import Any

from solegate.roster.guest import PURPOSES
from solegate.roster.narrower import narrower
from solegate.roster.record import Record
from solegate.roster.stricter_rules import stricter_rules
from solegate.roster.versions import GUARDED, standing

ORDERS = ("lockdown", "wristband", "suspended", *PURPOSES)  # the facts that an order sets


def keeps_out(name: str, value: Any) -> bool:
    """Whether the value of one of those facts says locked down, blocked, suspended or withdrawn."""
    if name == "wristband":
        return not value or bool(value["blocked"])
    if name in PURPOSES:
        return not (value and value["given"])
    return bool(value)


def stricter(name: str, values: Sequence[Any]) -> Any:
    """The value that admits only whom all the values admit. If none is stricter than the rest, the last is taken."""
    return _RULES[name](values) if _differ(name, values) else values[-1]


def conflicts(record: Record) -> list[str]:
    """The facts whose changes disagree, until someone who has seen them all sets the fact again."""
    if not any("@" in name for name in record.facts):
        return []
    return [name for name in GUARDED if _differ(name, standing(record.facts, name))]


def _differ(name: str, values: Sequence[Any]) -> bool:
    if name in PURPOSES:  # who recorded it, and when, is no disagreement
        values = [value["given"] for value in values]
    return any(value != values[0] for value in values)


def _withdrawn(consents: Sequence[Any]) -> Any:
    return [consent for consent in consents if not consent["given"]][-1]


def _blocked(wristbands: Sequence[Any]) -> Any:
    """Choose among wristbands. A block covers one that its author had not heard of, for it was meant for the guest."""
    worn = [band for band in wristbands if band]
    working = [band for band in worn if not band["blocked"]]
    if len(working) < len(worn):
        return (working or worn)[-1] | {"blocked": True}
    return worn[-1] if len(worn) == len(wristbands) else None


_RULES: dict[str, Callable[[Sequence[Any]], Any]] = {
    "lockdown": any,
    "rules": stricter_rules,
    "suspended": any,
    "groups": lambda values: sorted(set(values[0]).intersection(*values[1:])),
    "pass": narrower,
    "wristband": _blocked,
    "customer": lambda values: values[-1],
    **dict.fromkeys(PURPOSES, _withdrawn),
}
