"""Tickets, zones and who is inside, from whichever unit knows the site best. The units keep every rule."""

from dataclasses import dataclass
from datetime import date

from solegate.protocol import commands
from solegate.protocol.presence import DayReport, RollCall
from solegate.protocol.results import PassesChanged, RulesInForce, RulesSet, Saved
from solegate.roster.rules import SiteRules
from solegate_tools.client.arguments import build
from solegate_tools.client.orders import Outcome
from solegate_tools.client.site import SiteClient


@dataclass(frozen=True)
class Visits:
    """Commands about rules, tickets and who is inside. `who` names a `guest`, a `customer` or a `wristband`."""

    site: SiteClient

    def rules(self) -> RulesInForce:
        return self.site.unit().ask(commands.ShowRules())

    def set_rules(self, rules: SiteRules, replaces: str | None = None) -> RulesSet:
        """Replace the rules. After an edit of those from `rules()`, give their version as `replaces`."""
        done = self.site.unit().ask(commands.SetRules(rules=rules, replaces=replaces))
        unconfirmed = [unit for unit in done.unconfirmed if unit not in self.site.config.retired_units]
        return done.model_copy(update={"unconfirmed": unconfirmed})

    def end_pass(self, pass_id: str, who: dict[str, str]) -> PassesChanged:
        return self.site.unit().ask(build(commands.EditPass, action="end", pass_id=pass_id, **who))

    def set_groups(self, groups: list[str], who: dict[str, str]) -> Saved:
        unit = self.site.unit()
        return unit.ask(build(commands.SetGuest, guest=unit.key_of(**who), groups=groups))

    def suspend(self, who: dict[str, str], on: bool = True) -> Outcome:
        return self.site.order(build(commands.Suspend, on=on, **who))

    def roll_call(self) -> RollCall:
        return self.site.unit().ask(commands.RollCall())

    def set_count(self, zone: str, people: int) -> None:
        self.site.unit().ask(build(commands.SetCount, zone=zone, people=people))

    def place(self, zone: str, who: dict[str, str]) -> str:
        """Say where a guest is, and return their key."""
        return self.site.unit().ask(build(commands.PlaceGuest, zone=zone, **who)).guest_key

    def clear(self) -> None:
        """Empty every zone, as closing time does."""
        for zone in self.roll_call().zones:
            self.set_count(zone.zone, 0)

    def report(self, day: date | None = None) -> DayReport:
        return self.site.unit().ask(build(commands.Report, day=day))
