"""How old our knowledge of each other unit's passages is."""

import json
import math
import time
from collections.abc import Iterable

from solegate.access.passages import unit_of
from solegate.runtime.clock import Clock
from solegate.site.peers import SILENT_S
from solegate.store.database import Database
from solegate.visits.log import PassageLog


class Hearing:
    def __init__(self, unit: str, log: PassageLog, database: Database, clock: Clock) -> None:
        self._unit, self._log, self._database, self._clock = unit, log, database, clock
        self._saved: str = database.get("heard") or "{}"
        self._heard_s: dict[str, float] = json.loads(self._saved)
        self._current_until: dict[str, float] = {}  # on time.monotonic()

    def note_in_step(self, unit: str) -> None:
        """Take note that we hold all that a unit holds."""
        self._heard_s[unit], self._current_until[unit] = self._clock.now_s(), time.monotonic() + SILENT_S

    def forget(self) -> None:
        """Take no unit for current, because we have lost the broker."""
        if self._current_until:
            self._current_until = {}
            self.save()

    def unheard_since_s(self, units: Iterable[str]) -> dict[str, float]:
        """Those of the units whose latest passages we may lack, each with the time up to which we have them all."""
        now = time.monotonic()
        unheard = [unit for unit in units if unit != self._unit and now > self._current_until.get(unit, 0)]
        return {unit: self._known_until_s(unit) for unit in unheard}

    def save(self) -> None:
        if (heard := json.dumps(self._heard_s)) != self._saved:
            self._database.set("heard", heard)
            self._saved = heard

    def _known_until_s(self, unit: str) -> float:
        """The time up to which we have a unit's passages. One in the future came from a wrong clock, and is ignored."""
        logged_s = (head.time_s for stream, head in self._log.heads.items() if unit_of(stream) == unit)
        times_s, now_s = (self._heard_s.get(unit, -math.inf), *logged_s), self._clock.now_s()
        return max((time_s for time_s in times_s if time_s <= now_s), default=-math.inf)
