"""The handler of `report`. It reads the day a page at a time, so that no guest waits for it."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import date

from solegate.access.passages import Entry, Overstay
from solegate.control.call import Later, in_slices
from solegate.protocol import commands
from solegate.protocol.presence import DayReport, DoorTries, HourVisits, Overspent, OverstayInfo, Peak, TicketVisits
from solegate.roster.roster import BUCKETS, Roster
from solegate.roster.rules import OUTSIDE
from solegate.runtime.clock import Clock
from solegate.runtime.loop import Loop
from solegate.site.known_units import KnownUnits
from solegate.site_time import SiteTime
from solegate.store.store import Store
from solegate.visits.books import VisitBooks
from solegate.visits.day_figures import DayFigures
from solegate.visits.roll_call import named, unheard_doors


@dataclass(frozen=True)
class ReportHandler:
    books: VisitBooks
    roster: Roster
    store: Store
    known: KnownUnits
    clock: Clock
    loop: Loop

    def __call__(self, command: commands.Report) -> Later:
        _, time = self.books.rules.require()
        return in_slices(self.loop, self._report(command.day or time.day_of(self.clock.now_s()), time))

    def _report(self, day: date, time: SiteTime) -> Generator[None, None, DayReport]:
        (begins_s, ends_s), layout = time.bounds_s(day), self.books.rules.now.layout
        figures = DayFigures(begins_s, ends_s, time, layout)
        for page in self.store.passages.pages(time.between_closings(begins_s)[0], ends_s):
            for entry in page:
                figures.add(entry)
            yield
        overspent: list[Overspent] = []
        for bucket in BUCKETS:
            overspent += self._overspent(bucket, begins_s, ends_s)
            yield
        unheard = self.books.hearing.unheard_since_s({*self.known.doors, *layout.joins})
        return DayReport(
            day=day.isoformat(),
            begins=time.iso(begins_s),
            ends=time.iso(ends_s),
            is_partly_deleted=begins_s < max(self.store.passages.purged_s, self.books.log.oldest_kept_s),
            unheard=unheard_doors({door: s for door, s in unheard.items() if s < ends_s}, self.clock.now_s(), time),
            visits=sum(figures.by_hour.values()),
            companions=figures.companions,
            others=figures.others,
            second_entries=figures.second_entries,
            by_ticket=[TicketVisits(ticket=name, visits=visits) for name, visits in figures.by_ticket.most_common()],
            by_hour=[HourVisits(begins=time.iso(hour_s), visits=visits) for hour_s, visits in figures.by_hour.items()],
            peaks=_peaks(figures, time) if layout.joins else [],
            overstays=[self._overstay(entry, time) for entry in figures.overstays],
            overspent=overspent,
            refusals=dict(figures.refusals.most_common()),
            manual_openings=dict(figures.manual_openings.most_common()),
            doors=_tries(figures),
        )

    def _overstay(self, entry: Entry, time: SiteTime) -> OverstayInfo:
        assert isinstance(entry.what, Overstay)
        return OverstayInfo(
            **named(self.roster.guest(entry.guest)),
            time=time.iso(entry.what.left_s or entry.time_s),
            **entry.what.detail,
        )

    def _overspent(self, bucket: str, begins_s: float, ends_s: float) -> Iterator[Overspent]:
        for key in self.store.pass_uses.guests_with_repeats(bucket, begins_s, ends_s):
            guest = self.roster.guest(key)
            for card in guest.passes if guest else ():
                use = self.store.pass_uses.of(key, card)
                if card.visits and use.visits > card.visits and begins_s <= use.last_s < ends_s:
                    terms = {"pass_id": card.id, "ticket": card.ticket, "visits": card.visits, "used": use.visits}
                    yield Overspent(**named(guest) | terms)


def _peaks(figures: DayFigures, time: SiteTime) -> list[Peak]:
    peaks = [
        Peak(zone=None if zone == OUTSIDE else zone, people=people, time=None if at_s is None else time.iso(at_s))
        for zone, (people, at_s) in figures.peaks.items()
    ]
    return sorted(peaks, key=lambda peak: peak.zone is not None)


def _tries(figures: DayFigures) -> list[DoorTries]:
    return [
        DoorTries(
            door=door,
            admitted=tries.total(),
            first_try=tries["first_try"] + tries["wristband"],
            by_wristband=tries["wristband"],
        )
        for door, tries in sorted(figures.tries.items())
    ]
