"""The day's report."""

from datetime import date, timedelta

from flask import render_template, request

from solegate_tools.client.arguments import day_meant
from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.web import rules, site

pages = Pages("report", MANAGERS)


def day_asked() -> date | None:
    return day_meant(day, None) if (day := request.args.get("day")) else None


@pages.get("/report")
def page() -> str:
    if rules().rules is None:
        return render_template("report.html", report=None)
    report = Visits(site()).report(day_asked())
    day = date.fromisoformat(report.day)
    return render_template("report.html", report=report, day=day, a_day=timedelta(1))
