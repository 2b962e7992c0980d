"""Tickets, zones and doors. Each form changes one part of the rules, and undoes nobody else's edit."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from flask import render_template, request
from werkzeug import Response

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol.commands import SetRules
from solegate.roster.layout import Layout
from solegate.roster.rules import OUTSIDE, STAFF
from solegate_tools.client.arguments import build
from solegate_tools.client.time_zone import local_time_zone
from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.web import ask_first, desk, filled_in, ordered, rules, site, ticked, typed
from solegate_tools.desk.words.phrases import listed

pages = Pages("rules", MANAGERS, url_prefix="/rules")
Draft = dict[str, Any]


@pages.get("")
def page() -> str:
    in_force = rules()
    doors = sorted({*desk().feed.units("door"), *(in_force.rules.doors if in_force.rules else ())})
    return render_template(
        "rules.html", in_force=in_force, doors=doors, time_zones=_time_zones(), own=local_time_zone()
    )


@pages.post("/site")
def general() -> Response:
    groups = typed("groups").replace(",", " ").split()
    return _save(_draft() | filled_in("time_zone", "closing_time") | {"groups": groups})


@pages.post("/ticket")
def ticket() -> Response:
    draft, name = _draft(), typed("name")
    if name != typed("was") and name in draft["tickets"]:
        raise SolegateError(f"There is a ticket called {name} already. Change that one, or choose another name.")
    terms = filled_in("valid_for", "lasts", "visits", "stay", "companions") | {"longer": ticked("longer")}
    draft["tickets"].pop(typed("was"), None)
    draft["tickets"][name] = terms | {"hours": _lines("hours") or None, "zones": request.form.getlist("zones") or None}
    return _save(draft)


@pages.post("/ticket/remove")
def remove_ticket() -> Response:
    draft = _draft()
    ask_first(f"Stop selling “{typed('was')}”?", "Its terms are lost. Those that were sold stay valid.", "Remove it")
    draft["tickets"].pop(typed("was"), None)
    return _save(draft)


@pages.post("/zone")
def zone() -> Response:
    draft = _draft()
    kept_for = {
        group: periods for group in (STAFF, *draft.get("groups", ())) if (periods := _lines(f"kept_for.{group}"))
    }
    draft["zones"][typed("name")] = filled_in("cap") | {
        "closed": _lines("closed"),
        "kept_for": kept_for,
        "second_entry": "refuse" if ticked("refuse") else "event",
    }
    return _save(draft)


@pages.post("/doors")
def doors() -> Response:
    """Save which zones each door joins. Naming a zone here makes it, and a zone that no door names is removed."""
    draft = _draft()
    sides = zip(*map(request.form.getlist, ("door", "leaves", "enters")), strict=False)
    draft["doors"] = {door: {"leaves": a.strip(), "enters": b.strip()} for door, a, b in sides if (a + b).strip()}
    named = {zone for door in draft["doors"].values() for zone in door.values()} - {OUTSIDE, ""}
    if gone := sorted(draft["zones"].keys() - named):
        ask_first(f"Remove {listed(gone)}?", "No door leads there any more. Its limits and hours are lost.", "Remove")
    draft["zones"] = {zone: draft["zones"].get(zone, {}) for zone in sorted(named)}
    return _save(draft)


@pages.post("/keep")
def keep() -> Response:
    return _save(_draft())


def _draft() -> Draft:
    """The rules in force, to edit. Those whose form was filled in must still be the same."""
    in_force = rules()
    if typed("version") != (in_force.version or ""):
        raise Refused(
            ErrorCode.CHANGED_MEANWHILE, "Someone has changed these meanwhile. Load the page again, and look."
        )
    return {"zones": {}, "tickets": {}} | (in_force.rules.to_fact() if in_force.rules else {})


def _save(draft: Draft) -> Response:
    new = build(SetRules, rules=draft).rules
    ways_out = {door for door, join in Layout(new.doors).joins.items() if join.is_way_out}
    if opened := sorted(ways_out - set(rules().ways_out)):
        ask_first(f"Make {listed(opened)} a way out?", "A way out opens for everyone, with no ticket.", "Make it so")
    return ordered("Saved.", Visits(site()).set_rules(new, rules().version).unconfirmed)


def _lines(name: str) -> list[str]:
    return [line.strip() for line in typed(name).splitlines() if line.strip()]


@cache
def _time_zones() -> list[str]:
    return sorted(available_timezones())
