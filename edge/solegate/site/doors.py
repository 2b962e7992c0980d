"""The doors that a pass may name: this one, and every one that this unit has ever heard of."""

import json

from solegate.store.database import Database


class KnownDoors:
    def __init__(self, database: Database, own: str | None) -> None:
        self._database = database
        self._own = {own} if own else set()
        self._heard = set[str](json.loads(database.get("doors") or "[]"))

    @property
    def names(self) -> set[str]:
        return self._own | self._heard

    def note(self, unit: str, is_door: bool) -> None:
        heard = self._heard | {unit} if is_door else self._heard - {unit}
        if heard != self._heard:
            self._heard = heard
            self._database.set("doors", json.dumps(sorted(heard)))
