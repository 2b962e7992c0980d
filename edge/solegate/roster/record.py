"""How a guest is stored and sent: as facts that change independently, each with a version."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from solegate.errors import SolegateError

FORMAT = 1
KEY = re.compile("[0-9a-f]{32}")
SITE = "0" * 32  # the key of the one record that is not a guest: it holds the lockdown and the rules


class Fact(NamedTuple):
    """A value and its version. A version is never a time, because clocks lie."""

    counter: int = 0
    unit: str = ""
    value: Any = None  # JSON


_UNKNOWN = Fact()
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


@dataclass(frozen=True, slots=True)
class Record:
    """A record with no facts is a tombstone. Facts that this release does not know are carried and merged unread.

    guest.py gives the values their types, and versions.py writes them.
    """

    key: str
    facts: Mapping[str, Fact]

    @property
    def erased(self) -> bool:
        return not self.facts

    def fact(self, name: str) -> Fact:
        return self.facts.get(name, _UNKNOWN)

    def __getitem__(self, name: str) -> Any:
        return self.facts.get(name, _UNKNOWN).value

    def to_bytes(self) -> bytes:
        """Encode the facts, so that equal records give equal bytes."""
        return _ENCODER.encode([FORMAT, 1, self.facts]).encode()

    @classmethod
    def from_bytes(cls, key: str, data: bytes) -> "Record":
        _, oldest_reader, facts = json.loads(data.decode())
        if oldest_reader > FORMAT:
            raise SolegateError("A guest's record is from a newer Solegate. Update this unit.")
        return cls(key, {name: Fact(*fact) for name, fact in facts.items()})
