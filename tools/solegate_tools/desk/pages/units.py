"""The technician's pages: each unit's health, its mats, its log, and updates."""

from flask import render_template
from werkzeug import Response

from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate_tools.client.arguments import build
from solegate_tools.client.history import latest
from solegate_tools.client.live import pressure_on
from solegate_tools.client.live_mat import locate
from solegate_tools.client.survey import Survey
from solegate_tools.desk.guard import TECHNICAL, Pages
from solegate_tools.desk.web import ask_first, desk, done, known_unit, session, site, typed
from solegate_tools.display.heatmap import TOUCH_N
from solegate_tools.doctor.report import findings_in, report_on

pages = Pages("units", TECHNICAL, url_prefix="/units")


def statuses_now() -> dict[str, Status | None]:
    """The status of each unit of the site, or None for one that does not answer."""
    survey = site().survey(faulty_too=True)
    answers = survey.ask(lambda unit: unit.ask(commands.Status())) if survey.units else {}
    return {unit: answers.get(unit) for unit in sorted({*answers, *survey.left_out})}


@pages.context_processor
def _for_technicians() -> dict[str, object]:
    return {"findings_in": findings_in, "locate": locate, "touch_n": TOUCH_N}


@pages.get("")
def page() -> str:
    return render_template("units.html", statuses={} if desk().feed.broker_fault else statuses_now())


@pages.get("/<name>")
def unit(name: str) -> str:
    client = site().named(known_unit(name))
    status = client.ask(commands.Status())
    has_lookups = status.machine is not None  # both came with one release
    mats = pressure_on(client) if has_lookups and "mat" in status.working else []
    updates = latest(Survey([client]), 10, topic="updates").messages if has_lookups and status.working["store"] else []
    return render_template("unit.html", status=status, mats=mats, updates=updates, name=name)


@pages.get("/<name>/doctor")
def doctor(name: str) -> str:
    client = site().named(known_unit(name))
    lines = client.ask(commands.ReadLogs()).lines
    return render_template("doctor.html", findings=list(report_on(client)), lines=lines, name=name)


@pages.get("/<name>/pressure")
def pressure(name: str) -> str:
    return render_template("parts/pressure.html", mats=pressure_on(site().named(known_unit(name))), name=name)


@pages.post("/<name>/update")
def update(name: str) -> Response:
    command = build(commands.Update, url=typed("url"))
    ask_first(f"Update {name}?", "It is out of service while it restarts. If the update fails, it goes back.", "Update")
    site().named(known_unit(name)).ask(command)
    desk().trail.note(session().account.name, f"Sent an update to {name}.")
    return done(f"{name} has begun to download the update. Each step shows below.")
