"""Handlers of the roll call, and of corrections to it."""

from collections.abc import Generator
from dataclasses import dataclass

from solegate.access.passages import Correction, Note
from solegate.control.call import Later, in_slices
from solegate.control.who import who_of
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.presence import RollCall
from solegate.protocol.results import Changed, Done
from solegate.roster.lookup import require
from solegate.roster.roster import Roster
from solegate.roster.rules import OUTSIDE, SiteRules
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.visits.books import VisitBooks
from solegate.visits.names import zone_meant
from solegate.visits.roll_call import unheard_doors, zone_counts


@dataclass(frozen=True)
class PresenceHandlers:
    site: str
    books: VisitBooks
    roster: Roster
    event_log: EventLog
    clock: Clock
    loop: Loop

    def roll_call(self, _command: commands.RollCall) -> Later:
        self._zoned_rules()
        return in_slices(self.loop, self._roll_call())

    def set_count(self, command: commands.SetCount) -> Done:
        zone = zone_meant(self._zoned_rules(), command.zone)
        before = self.books.today.presence.people_in([zone])
        self.books.log.write([Note(Correction(zone, command.people))])
        self.event_log.event(
            "count_corrected", zone=zone, people=command.people, before=before, operator=command.operator
        )
        return Done()

    def place_guest(self, command: commands.PlaceGuest) -> Changed:
        rules, guest = self._zoned_rules(), require(self.roster, who_of(command))
        zone = OUTSIDE if command.zone.lower() == OUTSIDE else zone_meant(rules, command.zone)
        counted_in = self.books.today.presence.counted_in(guest.key)
        self.books.log.write([Note(Correction(zone, None, counted_in), guest.key)])
        self.event_log.event("guest_placed", guest.key, zone=zone, operator=command.operator)
        return Changed(guest_key=guest.key)

    def _roll_call(self) -> Generator[None, None, RollCall]:
        yield from self.books.today.settle()
        premises, now_s, (_, time) = self.books.premises(), self.clock.now_s(), self.books.rules.require()
        zones = yield from zone_counts(premises, self.roster, time)
        people = sum(zone.people for zone in zones)
        return RollCall(
            site=self.site,
            unit=self.books.unit,
            time=time.iso(now_s),
            clock_trusted=self.clock.trusted,
            cleared=time.iso(premises.closed_s),
            people=people,
            give_or_take=sum(zone.give_or_take for zone in zones),
            zones=zones,
            unheard=unheard_doors(premises.unheard_since_s, now_s, time),
        )

    def _zoned_rules(self) -> SiteRules:
        rules, _ = self.books.rules.require()
        if not rules.zones:
            raise Refused(ErrorCode.NO_RULES, "The site has no zones, so nobody is counted. Add some to its rules.")
        return rules
