"""Reception: find or add a guest, with the doors' verdicts beside it."""

from flask import render_template, url_for
from werkzeug import Response

from solegate.protocol.commands import Search, SetGuest
from solegate_tools.client.arguments import build
from solegate_tools.desk.guard import FRONT_DESK, Pages
from solegate_tools.desk.pages.guest import ask_before_taking, standing_of
from solegate_tools.desk.pages.passes import is_a_sale, sold_terms
from solegate_tools.desk.web import done, filled_in, go, reception, session, site, typed

pages = Pages("reception", FRONT_DESK)


@pages.get("/reception")
def page() -> str:
    return render_template("reception.html", standing=None, reception=reception())


@pages.get("/reception/<key>")
def guest(key: str) -> str:
    return render_template("reception.html", standing=standing_of(key), reception=reception())


@pages.get("/reception/verdicts")
def verdicts() -> str:
    return render_template("parts/verdicts.html")


@pages.post("/reception/search")
def search() -> str:
    """Find guests. It is a POST so that no name is left in the browser's history."""
    command = build(Search, text=typed("text"), most=8)
    found = site().unit().ask(command)
    return render_template("parts/found.html", found=found, text=command.text)


@pages.post("/reception/new")
def new() -> str:
    text = typed("text")
    is_number = any(map(str.isdigit, text)) and " " not in text
    return render_template("parts/new_guest.html", name="" if is_number else text, wristband=text if is_number else "")


@pages.post("/reception/add")
def add() -> Response:
    terms = {"add_pass": sold_terms()} if is_a_sale() else {}
    command = build(SetGuest, name=typed("name"), new=True, **filled_in("customer", "wristband"), **terms)
    form, additions = typed("form")[:64] or command.id, session().additions
    if command.wristband:
        wearers = site().unit().guests(wristband=command.wristband) if additions.may_be_done(form) else []
        ask_before_taking(command.wristband, next((w.guest_key for w in wearers if w.guest == command.name), None))
    return done("The guest is added.", url_for(".guest", key=additions.add(site(), form, command)))


@pages.post("/reception/unit")
def choose() -> Response:
    session().reception = typed("unit")
    return go()
