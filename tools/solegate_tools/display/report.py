"""The day's report, for a terminal."""

from collections.abc import Iterable, Sequence

from solegate.protocol.presence import DayReport, HourVisits, Named
from solegate_tools.display.roll_call import clock, unheard_lines
from solegate_tools.display.terminal import print_table, printable

BAR = 40


def print_report(report: DayReport) -> None:
    print(f"{report.day}, from {clock(report.begins)} to {clock(report.ends)}")
    print(
        f"Visits: {report.visits:,}. Companions: {report.companions:,}. Others who came in: {report.others:,}. "
        f"Second entries: {report.second_entries:,}."
    )
    for line in unheard_lines(report.unheard):
        print(printable(line))
    if report.is_partly_deleted:
        print("This day lies beyond privacy.journal_days, so some or all of it has been deleted.")
    _table(("ticket", "visits"), [(each.ticket or "(no ticket)", each.visits) for each in report.by_ticket])
    _table(("hour", "visits", ""), _hours(report.by_hour))
    peaks = [(each.zone or "(whole site)", each.people, clock(each.time)) for each in report.peaks if each.people]
    _table(("peak in", "people", "at"), peaks)
    overstays = [(_who(each), each.zone, each.minutes, clock(each.time)) for each in report.overstays]
    _table(("overstay of", "zone", "minutes", "at"), overstays)
    overspent = [(_who(each), each.ticket or each.pass_id, each.used, each.visits) for each in report.overspent]
    _table(("overspent by", "card", "visits", "paid for"), overspent)
    _table(("refused as", "times"), list(report.refusals.items()))
    _table(("opened by", "times"), list(report.manual_openings.items()))
    tries = [
        (each.door, each.admitted, f"{each.first_try} ({each.first_try / each.admitted:.0%})", each.by_wristband)
        for each in report.doors
    ]
    _table(("door", "admitted", "at the first try", "by wristband"), tries)


def _hours(hours: Sequence[HourVisits]) -> list[tuple[object, ...]]:
    """From the first busy hour to the last."""
    busy, most = [place for place, hour in enumerate(hours) if hour.visits], max(hour.visits for hour in hours)
    shown = hours[busy[0] : busy[-1] + 1] if busy else ()
    return [(clock(hour.begins), hour.visits, "#" * round(BAR * hour.visits / most)) for hour in shown]


def _who(guest: Named) -> str:
    return f"{guest.guest} ({guest.customer})" if guest.customer else guest.guest or "(erased)"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if rows := list(rows):
        print()
        print_table(header, rows)
