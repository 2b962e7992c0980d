"""Who is inside. Reception can read the roll call too, because in a fire the manager may not be there."""

from flask import render_template
from werkzeug import Response

from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import FRONT_DESK, MANAGERS, Pages, only
from solegate_tools.desk.web import ask_first, done, rules, site, typed, whole_number

pages = Pages("inside", MANAGERS)


@pages.get("/inside")
@only(FRONT_DESK)
def page() -> str:
    has_zones = (in_force := rules().rules) and in_force.zones
    return render_template("inside.html", roll=Visits(site()).roll_call() if has_zones else None)


@pages.post("/inside/count")
def count() -> Response:
    zone, people = typed("zone"), whole_number("people")
    if people == 0:
        ask_first(f"Is {zone} empty?", "Its names go from the roll call too.", "It is empty")
    Visits(site()).set_count(zone, people)
    return done(f"The count in {zone} is {people}.")


@pages.post("/inside/clear")
def clear() -> Response:
    ask_first("Has everyone left?", "Every count and every name goes from the roll call.", "Everyone has left")
    Visits(site()).clear()
    return done("Nobody is counted as inside.")
