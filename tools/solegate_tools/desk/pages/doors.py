"""The doors: opening one by hand, the lockdown, and how well each recognises."""

from flask import render_template
from werkzeug import Response

from solegate.protocol import commands
from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import FRONT_DESK, MANAGERS, Pages, only
from solegate_tools.desk.pages.report import day_asked
from solegate_tools.desk.web import ask_first, desk, done, known_unit, ordered, rules, site, ticked, typed

pages = Pages("doors", MANAGERS)
MOST_PAIRS = 10


@pages.post("/doors/open")
@only(FRONT_DESK)
def open_by_hand() -> Response:
    door = typed("door")
    ask_first(f"Open {door} for one person?", "No ticket is checked. It is recorded in your name.", "Open")
    site().named(known_unit(door)).ask(commands.Open(longer=True))
    return done(f"Opened {door} for one person.")


@pages.get("/lockdown")
def lockdown_page() -> str:
    return render_template(
        "lockdown.html", is_on=site().unit().ask(commands.Status()).lockdown or desk().feed.is_locked_down
    )


@pages.post("/lockdown")
def lockdown() -> Response:
    if on := ticked("on"):
        ask_first("Lock the whole site down?", "Nobody gets in, not even staff. Everyone can still leave.", "Lock down")
    else:
        ask_first("End the lockdown?", "The doors let guests in again.", "End it")
    outcome = site().order(commands.Lockdown(on=on))
    return ordered("The site is locked down." if on else "The lockdown has ended.", outcome.unconfirmed)


@pages.get("/recognition")
def recognition() -> str:
    """Show how well each door recognises guests. That changes slowly, so it is read from the published statuses."""
    doors = {unit: status for unit, status in sorted(desk().feed.statuses.items()) if status.role == "door"}
    pairs = sorted({tuple(sorted((each.guest_key, each.other_key))) for s in doors.values() for each in s.lookalikes})
    alike = [[site().unit().guest(key) for key in pair] for pair in pairs[:MOST_PAIRS]]
    report = Visits(site()).report(day_asked()) if rules().rules else None
    return render_template(
        "recognition.html",
        doors=doors,
        ways_out=rules().ways_out,
        report=report,
        tries={each.door: each for each in report.doors} if report else {},
        alike=list(filter(all, alike)),
    )
