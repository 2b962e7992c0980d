"""What the site knows of one guest, as facts that change independently."""

import json
import math
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from solegate.errors import SolegateError

FORMAT = 1
KEY = re.compile("[0-9a-f]{32}")
SITE = "0" * 32  # the key of the one record that is not a guest: it holds the lockdown
TRAINED = "trained:"  # with a model's version, the name of a fact: that model learnt from this guest

Purpose = Literal["recognition", "training"]
PURPOSES: tuple[Purpose, ...] = ("recognition", "training")


class Fact(NamedTuple):
    """A value and its version. A version is never a time, because clocks lie."""

    counter: int = 0
    unit: str = ""
    value: Any = None  # JSON


class Pass(NamedTuple):
    """A guest with no pass of their own may enter anywhere, at any time, alone."""

    from_s: float | None = None
    until_s: float | None = None
    doors: list[str] | None = None
    companions: int = 0
    longer: bool = False  # the door stays open longer

    def window(self, door: str) -> tuple[float, float]:
        """When it holds at this door, in Unix time."""
        if self.doors is not None and door not in self.doors:
            return math.inf, math.inf
        return -math.inf if self.from_s is None else self.from_s, math.inf if self.until_s is None else self.until_s

    def holds(self, door: str, now_s: float) -> bool:
        start, end = self.window(door)
        return start <= now_s < end


_UNKNOWN = Fact()
_OPEN_PASS = Pass()


@dataclass(frozen=True, slots=True)
class Record:
    """A record with no facts is a tombstone. Facts that this release does not know are carried and merged unread.

    | fact                  | value                                                             |
    | name                  | a label, not unique                                               |
    | pass                  | the fields of `Pass`                                              |
    | wristband             | {"id", "blocked"}                                                 |
    | recognition, training | consent: {"given", "time", "operator"}                            |
    | mat, sole             | an enrolment: {"id", "captures", "time"}; its captures lie beside |
    """

    key: str
    facts: Mapping[str, Fact]

    @classmethod
    def new(cls, name: str, unit: str) -> "Record":
        return cls(secrets.token_hex(16), {"name": Fact(1, unit, name)})

    @property
    def erased(self) -> bool:
        return not self.facts

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def pass_(self) -> Pass:
        value = self["pass"]
        return Pass(*(value[field] for field in Pass._fields)) if value else _OPEN_PASS

    @property
    def wristband(self) -> str | None:
        return str(band["id"]) if (band := self["wristband"]) else None

    @property
    def trained_models(self) -> list[str]:
        return [name.removeprefix(TRAINED) for name in self.facts if name.startswith(TRAINED)]

    def consents_to(self, purpose: Purpose) -> bool:
        return bool((consent := self[purpose]) and consent["given"])

    def fact(self, name: str) -> Fact:
        return self.facts.get(name, _UNKNOWN)

    def __getitem__(self, name: str) -> Any:
        return self.fact(name).value

    def changed(self, unit: str, values: Mapping[str, Any]) -> "Record":
        counter = 1 + max((fact.counter for fact in self.facts.values()), default=0)
        return Record(self.key, {**self.facts, **{name: Fact(counter, unit, value) for name, value in values.items()}})

    def to_bytes(self) -> bytes:
        """Equal records give equal bytes."""
        return json.dumps([FORMAT, 1, self.facts], sort_keys=True, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, key: str, data: bytes) -> "Record":
        _, oldest_reader, facts = json.loads(data.decode())
        if oldest_reader > FORMAT:
            raise SolegateError("A guest's record is from a newer Solegate. Update this unit.")
        return cls(key, {name: Fact(*fact) for name, fact in facts.items()})
