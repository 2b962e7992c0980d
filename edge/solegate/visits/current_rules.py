"""The site's rules as this unit has them, read once for each change."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.roster.layout import Layout
from solegate.roster.roster import Roster
from solegate.roster.rules import SiteRules, read_doors, read_rules
from solegate.site_time import SiteTime


@dataclass(frozen=True)
class Reading:
    """The rules as they were read. `rules` is None if the site has none, or this unit cannot read them."""

    rules: SiteRules | None = None
    time: SiteTime | None = None
    layout: Layout = field(default_factory=lambda: Layout({}))
    version: str | None = None

    @property
    def is_unreadable(self) -> bool:
        return self.version is not None and self.rules is None


class CurrentRules:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._value, self._reading = roster, None, Reading()

    @property
    def now(self) -> Reading:
        if (value := self._roster.rules_fact.value) is not self._value:
            self._reading = self._reading if value == self._value else _read(value)
            self._value = value
        return self._reading

    def require(self) -> tuple[SiteRules, SiteTime]:
        reading = self.now
        if reading.rules and reading.time:
            return reading.rules, reading.time
        if reading.is_unreadable:
            raise Refused(ErrorCode.WRONG_UNIT, "This unit cannot read the site's rules. Update it.")
        raise Refused(ErrorCode.NO_RULES, "The site has no rules yet. Give it some with `solegate rules set FILE`.")


def _read(value: Any) -> Reading:
    if value is None:
        return Reading()
    version = hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=6).hexdigest()
    with suppress(SolegateError):  # this machine lacks the time zone
        if rules := read_rules(value):
            return Reading(rules, SiteTime.of(rules), Layout(rules.doors), version)
    return Reading(layout=Layout(read_doors(value)), version=version)
