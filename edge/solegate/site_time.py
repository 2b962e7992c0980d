"""A site's time zone and its days. A day ends at closing time if that is in the small hours, and else at midnight."""

import calendar
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from solegate.errors import SolegateError
from solegate.roster.durations import Validity
from solegate.roster.rules import SiteRules

_NOON = time(12)
_A_DAY = timedelta(days=1)


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise SolegateError(f"{name!a} is not a time zone. Name one such as Europe/Berlin.") from None


@dataclass(frozen=True)
class SiteTime:
    zone: ZoneInfo
    closing: time

    @classmethod
    def of(cls, rules: SiteRules) -> "SiteTime":
        return cls(zone_named(rules.time_zone), time.fromisoformat(rules.closing_time))

    def local(self, at_s: float) -> datetime:
        return datetime.fromtimestamp(at_s, self.zone)

    def iso(self, at_s: float) -> str:
        """What the site's clocks show, with their offset."""
        return self.local(at_s).isoformat(timespec="seconds")

    def wall_minute(self, at_s: float) -> int:
        """What the site's clocks show, in minutes from 1970-01-01 00:00."""
        return calendar.timegm(self.local(at_s).timetuple()) // 60

    def between_closings(self, at_s: float) -> tuple[float, float]:
        """The last closing time, and the next."""
        day = self._last_day_at(self.closing, at_s)
        return self._moment_s(day, self.closing), self._moment_s(day + _A_DAY, self.closing)

    def day_of(self, at_s: float) -> date:
        return self._last_day_at(self._day_begins, at_s)

    def bounds_s(self, day: date) -> tuple[float, float]:
        return self._moment_s(day, self._day_begins), self._moment_s(day + _A_DAY, self._day_begins)

    def valid_until_s(self, from_s: float, validity: Validity) -> float:
        """The end of a ticket's last day. The date on which it begins is its first."""
        first = self.local(from_s).date()
        years, month = divmod(first.month - 1 + validity.months, 12)
        month_days = calendar.monthrange(first.year + years, month + 1)[1]
        # A month from the 31st of January takes in all of February.
        after = date(first.year + years, month + 1, 1) + timedelta(min(first.day - 1, month_days) + validity.days)
        return self._moment_s(after, self._day_begins)

    @property
    def _day_begins(self) -> time:
        return self.closing if self.closing < _NOON else time()

    def _last_day_at(self, clock: time, at_s: float) -> date:
        """The last date on which that time of day has been reached."""
        day = self.local(at_s).date()
        while self._moment_s(day, clock) > at_s:
            day -= _A_DAY
        return day

    def _moment_s(self, day: date, clock: time) -> float:
        """A time that the clocks skip is an hour later, and one that they repeat is the first of the two."""
        return datetime.combine(day, clock, self.zone).timestamp()
