"""The other units of the site: every one that this unit has ever heard of, and that has not been revoked."""

import json
from collections.abc import Collection
from typing import NamedTuple

from solegate.errors import ErrorCode, Refused
from solegate.protocol.messages import PROTOCOL
from solegate.store.database import Database


class KnownUnit(NamedTuple):
    """What we remember of a unit. Where only its last will is left, the defaults are the safe guess."""

    is_door: bool = True
    protocol: int = 1


class KnownUnits:
    def __init__(self, database: Database, own_door: str | None) -> None:
        self._database, self._own_doors = database, {own_door} if own_door else set()
        stored = json.loads(database.get("units") or "{}")
        self._units = {name: KnownUnit(*fields[: len(KnownUnit._fields)]) for name, fields in stored.items()}

    @property
    def others(self) -> list[str]:
        return sorted(self._units)

    @property
    def doors(self) -> set[str]:
        return self._own_doors | {name for name, unit in self._units.items() if unit.is_door}

    def check_doors(self, names: Collection[str]) -> None:
        if unknown := set(names) - self.doors:
            raise Refused(
                ErrorCode.UNKNOWN_DOOR,
                f"No door called {min(unknown)} has been online. Check the spelling, or start it once. "
                f"The doors are: {', '.join(sorted(self.doors)) or 'none yet'}.",
            )

    def are_all_updated(self) -> bool:
        return all(unit.protocol >= PROTOCOL for unit in self._units.values())

    def note(self, name: str, unit: KnownUnit | None) -> None:
        self._save(self._units | {name: unit or self._units.get(name, KnownUnit())})

    def forget(self, names: Collection[str]) -> None:
        self._save({name: unit for name, unit in self._units.items() if name not in names})

    def _save(self, units: dict[str, KnownUnit]) -> None:
        if units != self._units:
            self._units = units
            self._database.set("units", json.dumps(units))
