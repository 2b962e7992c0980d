"""The figures of one day, from its entries in order."""

from collections import Counter, defaultdict

from solegate.access.passages import Denial, Entry, ManualOpening, Overstay, Passage
from solegate.access.presence import Presence
from solegate.roster.layout import Layout
from solegate.roster.rules import OUTSIDE
from solegate.site_time import SiteTime

HOUR_S = 3600


class DayFigures:
    def __init__(self, begins_s: float, ends_s: float, time: SiteTime, layout: Layout) -> None:
        first_hour_s = begins_s - 60 * time.local(begins_s).minute
        self.by_hour = dict.fromkeys(range(int(first_hour_s), int(ends_s), HOUR_S), 0)  # by the hour's start
        self.by_ticket, self.refusals, self.manual_openings = Counter[str | None](), Counter[str](), Counter[str]()
        self.tries: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by door
        self.companions = self.others = self.second_entries = 0
        self.overstays: list[Entry] = []
        self.peaks: dict[str, tuple[int, float | None]] = dict.fromkeys(sorted(layout.reachable), (0, None))
        self._begins_s, self._first_hour_s, self._time, self._layout = begins_s, int(first_hour_s), time, layout
        self._presence, self._closes_s = Presence(), time.between_closings(begins_s)[1]

    def add(self, entry: Entry) -> None:
        """Take the next entry. Those from before the day, back to the closing time, only say who was inside."""
        if entry.time_s >= self._closes_s:
            self._presence, self._closes_s = Presence(), self._time.between_closings(entry.time_s)[1]
        self._presence.apply(entry)
        if entry.time_s < self._begins_s:
            return
        match entry.what:
            case Passage() as passage:
                self._count(passage, entry)
            case Denial(reason):
                self.refusals[reason] += 1
            case ManualOpening(operator):
                self.manual_openings[operator] += 1
            case Overstay():
                self.overstays.append(entry)
        for zone, (most, _) in self.peaks.items():
            if (people := self._presence.people_in(self._layout.within(zone))) > most:
                self.peaks[zone] = people, entry.time_s

    def _count(self, passage: Passage, entry: Entry) -> None:
        if passage.admitted:
            self.tries[entry.unit][passage.admitted] += 1
            self.second_entries += passage.is_second_entry
            self.by_hour[int(entry.time_s - (entry.time_s - self._first_hour_s) % HOUR_S + 0.5)] += passage.begins_visit
            if passage.takes_pass:
                self.by_ticket[passage.ticket] += 1
        elif passage.leaves in (OUTSIDE, None) and passage.are_companions:
            self.companions += passage.people
        elif passage.leaves == OUTSIDE and not passage.resumes:
            self.others += passage.people
