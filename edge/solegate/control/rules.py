"""Handlers of the commands that read and set the site's rules."""

from dataclasses import dataclass
from itertools import islice

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol import commands
from solegate.protocol.results import RulesInForce, RulesSet
from solegate.roster.record import SITE
from solegate.roster.rule_checks import faults_of
from solegate.roster.stricter import conflicts
from solegate.site.known_units import KnownUnits
from solegate.site.writer import RosterWriter
from solegate.site_time import zone_named
from solegate.visits.current_rules import CurrentRules

MOST_FAULTS = 8


@dataclass(frozen=True)
class RuleHandlers:
    current: CurrentRules
    writer: RosterWriter
    known: KnownUnits

    def show(self, _command: commands.ShowRules) -> RulesInForce:
        reading, site = self.current.now, self.writer.roster.record(SITE)
        return RulesInForce(
            rules=self.current.require()[0] if reading.version else None,
            version=reading.version,
            ways_out=sorted(door for door, join in reading.layout.joins.items() if join.is_way_out),
            doors_without_zones=self._doors_without_zones(),
            is_in_conflict=site is not None and "rules" in conflicts(site),
        )

    def set(self, command: commands.SetRules) -> RulesSet:
        rules = command.rules
        if command.replaces not in (None, self.current.now.version):
            raise Refused(ErrorCode.CHANGED_MEANWHILE, "The rules have been changed meanwhile. Read them again.")
        if faults := list(islice(faults_of(rules), MOST_FAULTS)):
            raise Refused(ErrorCode.INVALID_RULE, " ".join(faults))
        try:
            zone_named(rules.time_zone)
        except SolegateError as error:
            raise Refused(ErrorCode.INVALID_RULE, f"time_zone: {error}") from None
        self.known.check_doors(rules.doors.keys() - self.current.now.layout.joins.keys())
        self.writer.set_rules(rules, command.operator)
        return RulesSet(version=str(self.current.now.version), doors_without_zones=self._doors_without_zones())

    def _doors_without_zones(self) -> list[str]:
        joins = self.current.now.layout.joins
        return sorted(self.known.doors - joins.keys()) if joins else []
