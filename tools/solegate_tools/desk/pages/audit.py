"""The audit trail: what was done at the site, from the units' journals, and what was done at this desk."""

import math

from flask import render_template, request

from solegate_tools.client.arguments import end_of
from solegate_tools.client.history import latest
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.paging import older_link, place_asked
from solegate_tools.desk.web import desk, site

pages = Pages("audit", MANAGERS, url_prefix="/audit")
ROWS = 50


@pages.get("")
def page() -> str:
    by, until = request.args.get("by") or None, end_of(request.args.get("day") or "never")
    history = latest(site().survey(), ROWS, place_asked(), topic="staff", by=by, until=until)
    return render_template("audit.html", history=history, older=older_link(history), deeds=None)


@pages.get("/desk")
def of_desk() -> str:
    until = end_of(request.args.get("day") or "never")
    until_s = request.args.get("before", until.timestamp() if until else math.inf, type=float)
    deeds = desk().trail.latest(ROWS, until_s, request.args.get("by") or None)
    return render_template("audit.html", history=None, deeds=deeds, has_older=len(deeds) == ROWS)
